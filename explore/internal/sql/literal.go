package sql

import (
	"slices"
	"strconv"
	"strings"
)

// literal returns nil if no literal follows.
func (p *parser) literal() *Literal {
	t := p.peek(0)
	switch {
	case t.kind == numberToken:
		return p.numberLiteral()
	case t.kind == stringToken:
		return p.stringLiteral()
	case t.kind == binaryToken:
		p.next()
		return &Literal{Span: t.Span, Kind: Binary, Text: t.text}
	case t.kind != wordToken:
		return nil
	case t.key == "NULL":
		p.next()
		return &Literal{Span: t.Span, Kind: Null}
	case t.key == "TRUE" || t.key == "FALSE":
		p.next()
		return &Literal{Span: t.Span, Kind: Boolean, Text: strings.ToLower(t.key)}
	case t.key == "INTERVAL" && (p.peek(1).kind == stringToken || p.peek(1).kind == numberToken || p.atIntervalPart(1)):
		return p.interval()
	case p.peek(1).kind == stringToken && oneOf(t.key, "DATE TIME TIMESTAMP TIMESTAMP_NTZ TIMESTAMP_LTZ UUID"):
		p.next()
		text := p.next().text
		return &Literal{Span: p.since(t.Start), Kind: Typed, Type: t.key, Text: text}
	}
	return nil
}

func (p *parser) numberLiteral() *Literal {
	t := p.next()
	suffix := strings.ToUpper(p.lexer.source[t.Start+len(t.text) : t.End])
	return &Literal{Span: t.Span, Kind: Number, Type: suffix, Text: t.text}
}

// stringLiteral joins neighbouring strings, as Spark does.
func (p *parser) stringLiteral() *Literal {
	if p.peek(0).kind != stringToken {
		p.expected("a string")
	}
	start := p.start()
	var text strings.Builder
	for p.peek(0).kind == stringToken {
		text.WriteString(p.next().text)
	}
	return &Literal{Span: p.since(start), Kind: String, Text: text.String()}
}

const intervalUnits = "YEAR MONTH WEEK DAY HOUR MINUTE SECOND MILLISECOND MICROSECOND"

// intervalUnit returns the singular of a unit in lower case, or "" for any other token.
func intervalUnit(t token) string {
	if unit := strings.TrimSuffix(t.key, "S"); oneOf(unit, intervalUnits) {
		return strings.ToLower(unit)
	}
	return ""
}

// atIntervalPart reports whether an amount and a unit start n tokens ahead.
func (p *parser) atIntervalPart(n int) bool {
	if oneOf(p.peek(n).key, "+ -") {
		n++
	}
	kind := p.peek(n).kind
	return (kind == numberToken || kind == stringToken) && intervalUnit(p.peek(n+1)) != ""
}

func (p *parser) interval() *Literal {
	start := p.next().Start
	var parts []string
	for p.atIntervalPart(0) {
		negative := p.acceptOne("+ -") == "-"
		amount := p.next()
		text := strings.TrimSpace(amount.text)
		if unsigned, signed := strings.CutPrefix(text, "-"); signed {
			text, negative = unsigned, !negative
		}
		amounts, units := []string{strings.TrimPrefix(text, "+")}, []string{intervalUnit(p.next())}
		if p.at("TO") && intervalUnit(p.peek(1)) != "" {
			p.next()
			units = unitsBetween(units[0], intervalUnit(p.next()))
			amounts = strings.FieldsFunc(amounts[0], func(r rune) bool { return r == '-' || r == ':' || r == ' ' })
			if len(units) == 0 || len(amounts) != len(units) {
				p.fail(p.since(amount.Start), "the interval does not fit its units; write '1-2' YEAR TO MONTH or '1 02:03:04' DAY TO SECOND")
			}
		}
		for i, unit := range units {
			if negative {
				amounts[i] = "-" + amounts[i]
			}
			parts = append(parts, amounts[i], unit)
		}
	}
	if parts == nil {
		amount := p.next()
		if amount.kind != stringToken {
			p.tried = strings.Fields(intervalUnits)
			p.expected("a unit, such as DAY")
		}
		parts = []string{amount.text}
	}
	return &Literal{Span: p.since(start), Kind: Typed, Type: "INTERVAL", Text: strings.Join(parts, " ")}
}

func unitsBetween(first, last string) []string {
	for _, units := range [][]string{{"year", "month"}, {"day", "hour", "minute", "second"}} {
		if from, to := slices.Index(units, first), slices.Index(units, last); from >= 0 && from < to {
			return units[from : to+1]
		}
	}
	return nil
}

func (p *parser) typeName() *Type {
	defer p.ascend(p.descend())
	name := p.identifier("a type")
	t := &Type{Name: strings.ToLower(name.Text)}
	switch {
	case t.Name == "double":
		p.accept("PRECISION")
	case t.Name == "struct" && p.accept("<>"):
	case oneOf(t.Name, "array map struct") && p.accept("<"):
		t.Fields = p.typeFields(t.Name == "struct")
		p.closeAngle()
	case p.accept("("):
		for more := true; more; more = p.accept(",") {
			n, err := strconv.ParseInt(p.peek(0).text, 10, 32)
			if p.peek(0).kind != numberToken || err != nil {
				p.expected("a whole number")
			}
			p.next()
			t.Parameters = append(t.Parameters, int(n))
		}
		p.expect(")")
	}
	t.Span = p.since(name.Start)
	return t
}

func (p *parser) typeFields(named bool) (fields []TypeField) {
	for more := true; more; more = p.accept(",") {
		var field TypeField
		if named {
			field.Name = p.identifier("a member's name").Text
			p.accept(":")
		}
		field.Type = p.typeName()
		fields = append(fields, field)
	}
	return fields
}

// closeAngle takes one ">", which the lexer may have joined to what follows.
func (p *parser) closeAngle() {
	t := p.peek(0)
	if len(t.key) < 2 || t.key[0] != '>' {
		p.expect(">")
		return
	}
	p.last = token{Span: Span{t.Start, t.Start + 1}, kind: symbolToken, key: ">"}
	p.ahead[0].Start, p.ahead[0].key = t.Start+1, t.key[1:]
}
