package expr

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

func patternFunctions() []function {
	like := func(name, signature, doc string) function {
		return function{name: name, signature: signature, doc: doc, min: 2, max: 3,
			resolve: resolveLike, bind: bindLike, fails: patternVaries}
	}
	affix := func(name, doc string, f func(s, part []byte) bool) function {
		return function{name: name, signature: name + "(s, part)", doc: doc, min: 2, max: 2,
			resolve: typed(booleanType, stringType), bind: bindAffix(f)}
	}
	return []function{
		like("like", "s LIKE pattern [ESCAPE c]", "`%` matches any text and `_` one character; a backslash, or c, makes them plain."),
		like("ilike", "s ILIKE pattern [ESCAPE c]", "`LIKE` that ignores case."),
		affix("contains", "Whether s contains part.", bytes.Contains),
		affix("startswith", "Whether s starts with part.", bytes.HasPrefix),
		affix("endswith", "Whether s ends with part.", bytes.HasSuffix),
	}
}

// patternVaries is true unless the pattern is a constant, which was checked when the call was resolved.
func patternVaries(e *Expr) bool {
	if !e.Args[1].isValue() {
		return true
	}
	_, err := likeOf(e)
	return err != nil
}

// likePattern is a pattern cut at each %.
type likePattern []likePiece

type likePiece struct {
	text []byte
	wild []bool // which bytes of text stand for any one character; nil if none does
}

var errEscape = errors.New("the escape character must be followed by %, _ or itself")

func parseLike(text []byte, escape rune, lower bool) (likePattern, error) {
	if len(text) > maxPattern {
		return nil, errLongPattern
	}
	pattern := likePattern{{}}
	for escaped := false; len(text) > 0 || escaped; {
		r, size := utf8.DecodeRune(text)
		char, last := text[:size], &pattern[len(pattern)-1]
		switch text = text[size:]; {
		case escaped && (size == 0 || r != '%' && r != '_' && r != escape):
			return nil, errEscape
		case !escaped && r == escape:
			escaped = true
			continue
		case !escaped && r == '%':
			pattern = append(pattern, likePiece{})
		case !escaped && r == '_':
			last.wild = append(append(last.wild, make([]bool, len(last.text)-len(last.wild))...), true)
			last.text = append(last.text, '_')
		case lower:
			last.text = lowerCase.append(last.text, char)
		default:
			last.text = append(last.text, char...)
		}
		escaped = false
	}
	return pattern, nil
}

func (p likePiece) isWild(at int) bool { return at < len(p.wild) && p.wild[at] }

// matchStart returns how many bytes at the start of s the piece matches, or -1.
func (p likePiece) matchStart(s []byte) int {
	at := 0
	for i, b := range p.text {
		switch {
		case at == len(s):
			return -1
		case p.isWild(i):
			at += max(skipChars(s[at:], 1), 1)
		case s[at] != b:
			return -1
		default:
			at++
		}
	}
	return at
}

// find returns where the piece's first match in s ends, or -1. With atEnd, it must end s.
func (p likePiece) find(s []byte, atEnd bool) int {
	switch {
	case p.wild != nil:
		for at := range s {
			if size := p.matchStart(s[at:]); size >= 0 && utf8.RuneStart(s[at]) && (!atEnd || at+size == len(s)) {
				return at + size
			}
		}
	case !atEnd:
		if at := kernel.Search(s, p.text); at >= 0 {
			return at + len(p.text)
		}
	case bytes.HasSuffix(s, p.text):
		return len(s)
	}
	return -1
}

func (p likePattern) matches(s []byte) bool {
	at := p[0].matchStart(s)
	for i := 1; i < len(p) && at >= 0; i++ {
		s = s[at:]
		at = p[i].find(s, i == len(p)-1)
	}
	return at == len(s)
}

// prefix returns the text that every match starts with, and whether starting with it is enough.
func (p likePattern) prefix() ([]byte, bool) {
	for at := range p[0].wild {
		if p[0].wild[at] {
			return p[0].text[:at], false
		}
	}
	return p[0].text, len(p) == 2 && len(p[1].text) == 0
}

// mark narrows a batch with one pass of a kernel, and matches row by row only if that does not settle it.
func (p likePattern) mark(marks []uint8, v *vector.Vector) {
	prefix, settled := p.prefix()
	switch last := p[len(p)-1]; {
	case len(prefix) > 0 || settled:
		kernel.MarkAffix(marks, v.Data, v.Offsets, prefix, false, false)
	case len(last.text) > 0 && last.wild == nil:
		kernel.MarkAffix(marks, v.Data, v.Offsets, last.text, true, false)
		settled = len(p) == 2 && len(p[0].text) == 0
	default:
		var longest []byte
		for _, piece := range p {
			if piece.wild == nil && len(piece.text) > len(longest) {
				longest = piece.text
			}
		}
		kernel.MarkContains(marks, v.Data, v.Offsets, longest)
		settled = len(p) == 3 && len(p[0].text)+len(last.text) == 0 && p[1].wild == nil
	}
	for row := 0; !settled && row < len(marks); row++ {
		if marks[row] != 0 {
			marks[row] = kernel.OneIf(p.matches(v.Bytes(row)))
		}
	}
}

func escapeOf(args []*Expr) rune {
	if len(args) < 3 {
		return '\\'
	}
	r, _ := utf8.DecodeRune(args[2].Value.Bytes)
	return r
}

// likeOf returns the pattern of a call that tests a string against a constant.
func likeOf(e *Expr) (likePattern, error) {
	text := e.Args[1].Value.Bytes
	switch e.Name {
	case "startswith":
		return likePattern{{text: text}, {}}, nil
	case "endswith":
		return likePattern{{}, {text: text}}, nil
	case "contains":
		return likePattern{{}, {text: text}, {}}, nil
	}
	return parseLike(text, escapeOf(e.Args), e.Name == "ilike")
}

func resolveLike(name string, args []*Expr) (*Expr, error) {
	if err := expect(name, args, stringType); err != nil {
		return nil, err
	}
	if len(args) == 3 && (!args[2].isValue() || utf8.RuneCount(args[2].Value.Bytes) != 1) {
		return nil, errors.New("ESCAPE takes one constant character")
	}
	if args[1].isValue() {
		pattern, err := parseLike(args[1].Value.Bytes, escapeOf(args), false)
		if err != nil {
			return nil, fmt.Errorf("in the pattern %s, %w", args[1].sql(maxShown), err)
		}
		if name == "like" && len(pattern) == 1 && pattern[0].wild == nil {
			return compare(equal, args[0], Literal(vector.StringOf(string(pattern[0].text))))
		}
	}
	return apply(name, booleanType, args...), nil
}

func bindAffix(f func(s, part []byte) bool) func(*Expr) evaluator {
	return func(e *Expr) evaluator {
		if e.Args[1].isValue() {
			return bindLike(e)
		}
		return eachMark(func(c *call, row int) bool { return f(c.bytes(0, row), c.bytes(1, row)) })
	}
}

func bindLike(e *Expr) evaluator {
	lower := e.Name == "ilike"
	var lowered vector.Vector
	if pattern, err := likeOf(e); err == nil && e.Args[1].isValue() {
		return func(c *call) *vector.Vector {
			c.strict()
			v := c.flat(0)
			if lower {
				v = lowerCase.all(&lowered, v, c.rows)
			}
			pattern.mark(c.alloc(), v)
			return c.done()
		}
	}
	return eachMark(func(c *call, row int) bool {
		pattern, err := parseLike(c.bytes(1, row), escapeOf(e.Args), lower)
		if err != nil {
			c.fail(row, err)
			return false
		}
		s := c.bytes(0, row)
		if lower {
			lowered.Data = lowerCase.append(lowered.Data[:0], s)
			s = lowered.Data
		}
		return pattern.matches(s)
	})
}
