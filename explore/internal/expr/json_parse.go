package expr

import (
	"bytes"
	"errors"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"lakeglass/explore/internal/text/spell"
)

// Spark's JSON is wider than the standard's: strings may take single quotes and hold control
// characters, a key may repeat, and what follows the first value is not looked at.

type jsonKind uint8

const (
	jsonNull jsonKind = iota
	jsonBoolean
	jsonInteger
	jsonFraction
	jsonString
	jsonArray
	jsonObject
)

type jsonValue struct {
	kind  jsonKind
	key   []byte // in an object
	text  []byte // a string's content, or any other primitive as written
	items []jsonValue
}

const maxJSONDepth = 1000

// jsonParser keeps its buffers, so a tree is good until the next text is parsed.
type jsonParser struct {
	reader
	strict       bool        // no single quotes, and no control characters in strings
	open, closed []jsonValue // the items of unfinished and of finished containers
}

var errNotJSON = errors.New("not valid JSON")

func (p *jsonParser) parse(text []byte) (jsonValue, error) {
	p.reader, p.open, p.closed = reader{rest: text}, p.open[:0], p.closed[:0]
	v := p.value(0)
	switch {
	case p.isOverfull():
		return v, errTooManyValues
	case p.failed:
		return v, errNotJSON
	}
	return v, nil
}

func (p *jsonParser) isOverfull() bool { return len(p.open)+len(p.closed) > maxJSONValues }

// next takes a byte that white space may come before.
func (p *jsonParser) next(b byte) bool {
	for len(p.rest) > 0 && (p.rest[0] == ' ' || p.rest[0] == '\n' || p.rest[0] == '\t' || p.rest[0] == '\r') {
		p.rest = p.rest[1:]
	}
	return p.take(b)
}

func (p *jsonParser) value(depth int) jsonValue {
	switch {
	case p.next('['):
		return p.container(jsonArray, ']', depth)
	case p.take('{'):
		return p.container(jsonObject, '}', depth)
	case len(p.rest) > 0 && (p.rest[0] == '"' || p.rest[0] == '\''):
		return jsonValue{kind: jsonString, text: p.string()}
	}
	end := 0
	for end < len(p.rest) && (isAlphanumeric(p.rest[end]) || p.rest[end] == '-' || p.rest[end] == '+' || p.rest[end] == '.') {
		end++
	}
	v := jsonValue{text: p.rest[:end]}
	switch p.rest = p.rest[end:]; string(v.text) {
	case "null":
	case "true", "false":
		v.kind = jsonBoolean
	default:
		v.kind = jsonNumberKind(v.text)
		p.failed = p.failed || v.kind == jsonNull
	}
	return v
}

// jsonNumberKind gives jsonNull for what is no number.
func jsonNumberKind(text []byte) jsonKind {
	r, kind := reader{rest: text}, jsonInteger
	digits := func() {
		for r.number(1, 1, 9); len(r.rest) > 0 && isDigit(r.rest[0]); {
			r.rest = r.rest[1:]
		}
	}
	if r.take('-'); !r.take('0') {
		digits()
	}
	if r.take('.') {
		kind = jsonFraction
		digits()
	}
	if r.take('e') || r.take('E') {
		kind = jsonFraction
		r.sign()
		digits()
	}
	if !r.finished() {
		return jsonNull
	}
	return kind
}

func (p *jsonParser) container(kind jsonKind, end byte, depth int) jsonValue {
	first := len(p.open)
	for !p.next(end) {
		if p.failed = p.failed || depth == maxJSONDepth || p.isOverfull() || len(p.open) > first && !p.take(','); p.failed {
			return jsonValue{}
		}
		var key jsonValue
		if kind == jsonObject {
			key = p.value(depth + 1)
			p.failed = p.failed || key.kind != jsonString || !p.next(':')
		}
		item := p.value(depth + 1)
		item.key = key.text
		p.open = append(p.open, item)
	}
	at := len(p.closed)
	p.closed, p.open = append(p.closed, p.open[first:]...), p.open[:first]
	return jsonValue{kind: kind, items: p.closed[at:len(p.closed):len(p.closed)]}
}

func (p *jsonParser) string() []byte {
	quote := p.rest[0]
	p.rest, p.failed = p.rest[1:], p.failed || p.strict && quote != '"'
	var unescaped []byte
	for at := 0; at < len(p.rest) && !p.failed; at++ {
		switch b := p.rest[at]; {
		case b == quote:
			text := p.rest[:at]
			if p.rest = p.rest[at+1:]; unescaped != nil {
				return append(unescaped, text...)
			}
			return text
		case b == '\\':
			unescaped, p.rest = append(unescaped, p.rest[:at]...), p.rest[at+1:]
			unescaped, at = utf8.AppendRune(unescaped, p.escape()), -1
		case b < ' ' && p.strict:
			p.failed = true
		}
	}
	p.failed = true
	return nil
}

func (p *jsonParser) escape() rune {
	for i, letter := range []byte(`"\/bfnrt'`) {
		if p.take(letter) {
			p.failed = p.strict && letter == '\''
			return rune("\"\\/\b\f\n\r\t'"[i])
		}
	}
	r := p.codeUnit()
	if utf16.IsSurrogate(r) && bytes.HasPrefix(p.rest, []byte(`\u`)) {
		p.take('\\')
		return utf16.DecodeRune(r, p.codeUnit())
	}
	return r
}

func (p *jsonParser) codeUnit() rune {
	if !p.take('u') || len(p.rest) < 4 {
		p.failed = true
		return 0
	}
	unit, err := strconv.ParseUint(string(p.rest[:4]), 16, 16)
	p.rest, p.failed = p.rest[4:], p.failed || err != nil
	return rune(unit)
}

// append writes compact JSON. As in Spark, a number with a fraction goes through a double.
func (v jsonValue) append(dst []byte) []byte {
	switch v.kind {
	case jsonString:
		return spell.JSONString(dst, v.text)
	case jsonFraction:
		f, _ := parseFloat(v.text, 64)
		if !isFinite(f) {
			return spell.JSONFloat(dst, f, 64)
		}
		return append(dst, javaFloat(f, 64)...)
	case jsonArray, jsonObject:
		brackets := "[]{}"[2*(v.kind-jsonArray):]
		dst = append(dst, brackets[0])
		for i, item := range v.items {
			if i > 0 {
				dst = append(dst, ',')
			}
			if v.kind == jsonObject {
				dst = append(spell.JSONString(dst, item.key), ':')
			}
			dst = item.append(dst)
		}
		return append(dst, brackets[1])
	}
	if string(v.text) == "-0" {
		return append(dst, '0')
	}
	return append(dst, v.text...)
}

// appendText is append, but a string has no quotes.
func (v jsonValue) appendText(dst []byte) []byte {
	if v.kind == jsonString {
		return append(dst, v.text...)
	}
	return v.append(dst)
}
