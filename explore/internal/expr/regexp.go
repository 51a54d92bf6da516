package expr

import (
	"bytes"
	"errors"
	"fmt"

	"lakeglass/explore/internal/vector"
)

func regexpFunctions() []function {
	s, n := stringType, bigintType
	search := func(signature, doc string, resolve resolver, run func(*regexps) evaluator) function {
		return define(signature, doc, checking(1, compileRegexp, resolve), func(*Expr) evaluator {
			return run(&regexps{lastCompiled[javaRegexp]{compile: compileRegexp}})
		}).failing()
	}
	rlike := search("rlike(s, regexp)", "`s RLIKE regexp`: whether the regular expression matches anywhere in s.", typed(booleanType, s), (*regexps).match)
	rlike.fails = func(e *Expr) bool { return !e.Args[1].isValue() }
	return []function{
		rlike,
		synonym("regexp(s, regexp)", "rlike"),
		synonym("regexp_like(s, regexp)", "rlike"),
		search("regexp_extract(s, regexp[, group])", "A group of the first match, by default group 1; empty if nothing matches.",
			withDefaults(typed(s, s, s, n), 3, integer(1)), (*regexps).extract),
		search("regexp_extract_all(s, regexp[, group])", "The array of that group of every match.",
			withDefaults(typed(vector.ListOf(s), s, s, n), 3, integer(1)), (*regexps).extractAll),
		composed("regexp_substr(s, regexp)", "The first match; NULL if there is none, or it is empty.", func(k *composer, args []*Expr) *Expr {
			return k.call("nullif", k.call("regexp_extract", args[0], args[1], integer(0)), word(""))
		}),
		composed("regexp_count(s, regexp)", "The number of matches.", func(k *composer, args []*Expr) *Expr {
			return k.call("size", k.call("regexp_extract_all", args[0], args[1], integer(0)))
		}),
		search("regexp_instr(s, regexp[, group])", "The position of the first match, from 1; 0 if there is none. As in Spark, group changes nothing.",
			typed(intType, s, s, n), (*regexps).position),
		search("regexp_replace(s, regexp, new[, start])", "Replaces every match from position start on. In new, `$1` and `${name}` are groups.",
			typed(s, s, s, s, n), (*regexps).replace),
		search("split(s, regexp[, limit])", "The array of the parts between matches, at most limit if that is positive.",
			withDefaults(typed(vector.ListOf(s), s, s, n), 3, integer(-1)), (*regexps).split),
	}
}

// regexps makes the evaluators of calls whose second argument is a regular expression.
type regexps struct{ lastCompiled[javaRegexp] }

// at returns a row's regular expression, or fails the row.
func (r *regexps) at(c *call, row int) (javaRegexp, bool) {
	compiled, err := r.of(c.bytes(1, row))
	if err != nil {
		c.fail(row, err)
	}
	return compiled, err == nil
}

func (r *regexps) match() evaluator {
	return eachMark(func(c *call, row int) bool {
		compiled, ok := r.at(c, row)
		return ok && compiled.Match(c.bytes(0, row))
	})
}

func (r *regexps) position() evaluator {
	return eachInt(func(c *call, row int) int64 {
		if compiled, ok := r.at(c, row); ok {
			if match := compiled.FindIndex(c.bytes(0, row)); match != nil {
				return charCount(c.bytes(0, row)[:match[0]]) + 1
			}
		}
		return 0
	})
}

// group is empty if it took no part in the match.
func group(s []byte, match []int, n int64) ([]byte, error) {
	switch {
	case match == nil:
		return nil, nil
	case n < 0 || n >= int64(len(match)/2):
		return nil, fmt.Errorf("the regular expression has no group %d", n)
	case match[2*n] < 0:
		return nil, nil
	}
	return s[match[2*n]:match[2*n+1]], nil
}

func (r *regexps) extract() evaluator {
	return eachTextOrError(func(dst []byte, c *call, row int) ([]byte, error) {
		compiled, ok := r.at(c, row)
		if !ok {
			return dst, nil
		}
		s := c.bytes(0, row)
		part, err := group(s, compiled.FindSubmatchIndex(s), c.int(2, row))
		return append(dst, part...), err
	})
}

func (r *regexps) extractAll() evaluator {
	return eachList(func(parts *vector.Vector, c *call, row int) error {
		compiled, err := r.of(c.bytes(1, row))
		if err != nil {
			return err
		}
		s := c.bytes(0, row)
		matches, err := compiled.matches(s)
		for _, match := range matches {
			part, err := group(s, match, c.int(2, row))
			if err != nil {
				return err
			}
			parts.AppendBytes(part)
		}
		return err
	})
}

var (
	errStart       = errors.New("the start position must be positive")
	errReplacement = errors.New(`in the replacement, $ must be followed by a group's number or {name}, and \ by a character`)
)

func (r *regexps) replace() evaluator {
	return eachTextOrError(func(dst []byte, c *call, row int) ([]byte, error) {
		compiled, err := r.of(c.bytes(1, row))
		if err != nil {
			return dst, err
		}
		s, done := c.bytes(0, row), 0
		if len(c.args) == 4 {
			start := c.int(3, row)
			if start < 1 {
				return dst, errStart
			}
			kept := skipChars(s, start-1)
			if dst, s = append(dst, s[:kept]...), s[kept:]; start > 1 && len(s) == 0 {
				return dst, nil
			}
		}
		matches, err := compiled.matches(s)
		for _, match := range matches {
			if dst, err = compiled.expand(append(dst, s[done:match[0]]...), c.bytes(2, row), s, match); err != nil {
				return dst, err
			}
			done = match[1]
		}
		return append(dst, s[done:]...), err
	})
}

// expand appends a replacement written in Java's way: $1 is a group, and a backslash makes the next character plain.
func (r javaRegexp) expand(dst, template, s []byte, match []int) ([]byte, error) {
	for t := (reader{rest: template}); len(t.rest) > 0 && len(dst) <= maxText; {
		if !t.take('$') {
			if t.take('\\'); len(t.rest) == 0 {
				return dst, errReplacement
			}
			dst, t.rest = append(dst, t.rest[0]), t.rest[1:]
			continue
		}
		n := r.groupNumber(&t)
		if t.failed {
			return dst, errReplacement
		}
		part, err := group(s, match, n)
		if dst = append(dst, part...); err != nil {
			return dst, err
		}
	}
	return dst, nil
}

// groupNumber reads a name in braces, or as many digits as still count a group.
func (r javaRegexp) groupNumber(t *reader) int64 {
	if t.take('{') {
		name, rest, closed := bytes.Cut(t.rest, []byte("}"))
		n := r.SubexpIndex(string(name))
		t.rest, t.failed = rest, !closed || n < 0
		return int64(n)
	}
	n := t.number(1, 1, 9)
	for len(t.rest) > 0 && isDigit(t.rest[0]) && n*10+int64(t.rest[0]-'0') <= int64(r.NumSubexp()) {
		n = n*10 + t.number(1, 1, 9)
	}
	return n
}

func (r *regexps) split() evaluator {
	return eachList(func(parts *vector.Vector, c *call, row int) error {
		compiled, err := r.of(c.bytes(1, row))
		if err == nil {
			err = compiled.split(c.bytes(0, row), c.int(2, row), parts.AppendBytes)
		}
		return err
	})
}

func (r javaRegexp) split(s []byte, limit int64, add func(part []byte)) error {
	done, count := 0, int64(1)
	matches, err := r.matches(s)
	if err != nil {
		return err
	}
	for _, match := range matches {
		if count == limit {
			break
		}
		// An empty match at the start makes no part; nor does the empty pattern at the end.
		if match[1] > 0 && (match[0] < len(s) || r.String() != "") {
			add(s[done:match[0]])
			done, count = match[1], count+1
		}
	}
	add(s[done:])
	return nil
}
