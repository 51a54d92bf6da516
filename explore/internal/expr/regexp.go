package expr

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"lakeglass/explore/internal/vector"
)

func regexpFunctions() []function {
	s, n := stringType, bigintType
	return []function{
		{name: "rlike", signature: "s RLIKE regexp", doc: "Whether the regular expression matches anywhere in s.", min: 2, max: 2,
			resolve: withRegexp(typed(booleanType, s)), bind: bindRegexpMatch, fails: func(e *Expr) bool { return !e.Args[1].isValue() }},
		{name: "regexp_like", signature: "regexp_like(s, regexp)", doc: "`s RLIKE regexp`", min: 2, max: 2, resolve: alias("rlike")},
		{name: "regexp_extract", signature: "regexp_extract(s, regexp[, group])", min: 2, max: 3,
			doc:     "A group of the first match, by default group 1; empty if nothing matches.",
			resolve: withRegexp(typed(s, s, s, n)), bind: bindRegexpExtract, fails: always},
		{name: "regexp_replace", signature: "regexp_replace(s, regexp, new[, start])", min: 3, max: 4,
			doc:     "Replaces every match from position start on. `$1` in new is the first group.",
			resolve: withRegexp(typed(s, s, s, s, n)), bind: bindRegexpReplace, fails: always},
		{name: "split", signature: "split(s, regexp[, limit])", doc: "The array of the parts between matches, at most limit if that is positive.", min: 2, max: 3,
			resolve: withRegexp(typed(vector.ListOf(s), s, s, n)), bind: bindSplit, fails: always},
	}
}

// withRegexp checks a constant regular expression before any row is read.
func withRegexp(resolve resolver) resolver {
	return func(name string, args []*Expr) (*Expr, error) {
		if args[1].isValue() && args[1].Type.Kind == vector.String {
			if _, err := new(lastRegexp).compile(args[1].Value.Bytes); err != nil {
				return nil, err
			}
		}
		return resolve(name, args)
	}
}

// lastRegexp compiles again only when the text changes.
type lastRegexp struct{ compiled *regexp.Regexp }

func (l *lastRegexp) compile(text []byte) (*regexp.Regexp, error) {
	if l.compiled != nil && l.compiled.String() == string(text) {
		return l.compiled, nil
	}
	var err error
	if l.compiled, err = regexp.Compile(string(text)); err != nil {
		return nil, errors.New("bad regular expression: " + strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return l.compiled, nil
}

// of returns a row's regular expression, or fails the row and returns nil.
func (l *lastRegexp) of(c *call, row int) *regexp.Regexp {
	compiled, err := l.compile(c.bytes(1, row))
	if err != nil {
		c.fail(row, err)
	}
	return compiled
}

func bindRegexpMatch(*Expr) evaluator {
	var last lastRegexp
	return eachMark(func(c *call, row int) bool {
		compiled := last.of(c, row)
		return compiled != nil && compiled.Match(c.bytes(0, row))
	})
}

func noGroup(group int64) error { return fmt.Errorf("the regular expression has no group %d", group) }

func appendGroup(dst, s []byte, match []int, group int) []byte {
	if match == nil || match[2*group] < 0 {
		return dst
	}
	return append(dst, s[match[2*group]:match[2*group+1]]...)
}

func bindRegexpExtract(*Expr) evaluator {
	var last lastRegexp
	return eachText(func(dst []byte, c *call, row int) []byte {
		compiled, s, group := last.of(c, row), c.bytes(0, row), int64(1)
		if compiled == nil {
			return dst
		}
		if len(c.args) == 3 {
			group = c.int(2, row)
		}
		match := compiled.FindSubmatchIndex(s)
		if match != nil && (group < 0 || group > int64(compiled.NumSubexp())) {
			c.fail(row, noGroup(group))
			return dst
		}
		return appendGroup(dst, s, match, int(group))
	})
}

var (
	errStart       = errors.New("the start position must be positive")
	errReplacement = errors.New(`in the replacement, $ must be followed by a group's number and \ by a character`)
)

func bindRegexpReplace(*Expr) evaluator {
	var last lastRegexp
	return eachText(func(dst []byte, c *call, row int) []byte {
		compiled, s := last.of(c, row), c.bytes(0, row)
		if compiled == nil {
			return dst
		}
		if len(c.args) == 4 {
			if c.int(3, row) < 1 {
				c.fail(row, errStart)
				return dst
			}
			kept := skipChars(s, c.int(3, row)-1)
			dst, s = append(dst, s[:kept]...), s[kept:]
		}
		done := 0
		for _, match := range compiled.FindAllSubmatchIndex(s, -1) {
			var err error
			if dst, err = expand(append(dst, s[done:match[0]]...), c.bytes(2, row), s, match); err != nil {
				c.fail(row, err)
				break
			}
			done = match[1]
		}
		return append(dst, s[done:]...)
	})
}

// expand appends a replacement written in Java's way: $1 is a group, and a backslash makes the next character plain.
func expand(dst, template, s []byte, match []int) ([]byte, error) {
	for r := (reader{rest: template}); len(r.rest) > 0; {
		if !r.take('$') {
			if r.take('\\'); len(r.rest) == 0 {
				return dst, errReplacement
			}
			dst, r.rest = append(dst, r.rest[0]), r.rest[1:]
			continue
		}
		group, groups := r.number(1, 1, 9), int64(len(match)/2)
		for len(r.rest) > 0 && isDigit(r.rest[0]) && group*10+int64(r.rest[0]-'0') < groups {
			group = group*10 + r.number(1, 1, 9)
		}
		if r.failed {
			return dst, errReplacement
		}
		if group >= groups {
			return dst, noGroup(group)
		}
		dst = appendGroup(dst, s, match, int(group))
	}
	if len(dst) > maxText {
		return dst, errTooLong
	}
	return dst, nil
}

func bindSplit(*Expr) evaluator {
	var last lastRegexp
	return eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
		parts := vector.Scalar{Type: t}
		compiled, err := last.compile(args[1].Bytes)
		if err != nil {
			return parts, err
		}
		s, done := args[0].Bytes, 0
		for _, match := range compiled.FindAllIndex(s, -1) {
			if len(args) == 3 && int64(len(parts.Items)+1) == args[2].Int {
				break
			}
			// An empty match at the start makes no part; nor does the empty pattern at the end.
			if match[1] > 0 && (match[0] < len(s) || len(args[1].Bytes) > 0) {
				parts.Items, done = append(parts.Items, vector.Scalar{Bytes: s[done:match[0]]}), match[1]
			}
		}
		parts.Items = append(parts.Items, vector.Scalar{Bytes: s[done:]})
		return parts, nil
	})
}
