package json

import (
	"bytes"
	"context"
	"errors"

	"lakeglass/explore/internal/pace"
)

// The ways in which records follow each other.
const (
	inLines    = "lines"
	inSequence = "sequence" // each over several lines, as jq prints them
	inArray    = "array"
)

// framing is how a file's records are told apart.
type framing struct {
	layout  string
	lineEnd byte
	// objects says that each record's keys are the columns. Otherwise a record is the one column's value.
	objects bool
}

// visitor is told of each record, by its first token, and of each fault.
type visitor struct {
	record func(first int) error
	reject func(at int, reason string)
}

// filler may lie between records: commas, RFC 7464's separator, the end mark of DOS, and the byte order mark of a file that was appended.
const filler = " \t\r\n,\x1e\x1a\ufeff"

// skipFiller also passes over whole lines of comment, and the fences of Markdown that come along with a paste.
func (t *tape) skipFiller(at int) int {
	if at = t.skipSpace(at); t.peek(at) == '{' {
		return at
	}
	for {
		rest := bytes.TrimLeft(t.text[at:], filler)
		at = len(t.text) - len(rest)
		if !bytes.HasPrefix(rest, []byte("//")) && !bytes.HasPrefix(rest, []byte("```")) {
			return at
		}
		switch size := bytes.IndexAny(rest, "\r\n"); {
		case size >= 0:
			at += size
		case t.last:
			return len(t.text)
		default:
			return at
		}
	}
}

// walk visits the whole records at the start of a tape's text, and returns their length.
// Given just those bytes, as the last, it finds the same records.
func (f framing) walk(ctx context.Context, t *tape, visit visitor) (used int, err error) {
	for checked := 0; ; {
		if used-checked > 64<<10 {
			if checked, err = used, pace.Check(ctx); err != nil {
				return 0, err
			}
		}
		start := t.skipFiller(used)
		if f.layout == inArray && (start == len(t.text) || t.text[start] == ']') {
			return t.closeArray(used, start, visit), nil
		} else if start == len(t.text) {
			return start, nil
		}
		first := len(t.tokens)
		end, err := t.value(ctx, start, 0)
		if err == nil && f.objects && t.tokens[first].kind != isObject && t.tokens[first].kind != isNull {
			err = &syntaxError{start, "holds no object, unlike the first record"}
		} else if errors.Is(err, errIncomplete) && t.last {
			err = &syntaxError{start, "starts a value that is cut short"}
		}
		fault, malformed := errors.AsType[*syntaxError](err)
		if malformed {
			t.tokens, end = t.tokens[:first], f.resume(t, start)
		}
		// An array's next piece must have something in it, or a missing ] would go unseen.
		if errors.Is(err, errIncomplete) || !t.last && (malformed && end == len(t.text) || f.layout == inArray && t.skipFiller(end) == len(t.text)) {
			return used, nil
		}
		switch {
		case malformed && f.layout == inLines && fault.at >= end:
			visit.reject(start, "starts a value that is cut short")
		case malformed:
			visit.reject(fault.at, fault.reason)
		case err == nil:
			if next := t.skipSpace(end); f.layout == inArray && next < len(t.text) && t.text[next] != ',' && t.text[next] != ']' {
				visit.reject(next, "lacks a comma between two records")
			}
			err = visit.record(first)
			fallthrough
		default:
			if err != nil {
				return 0, err
			}
		}
		used = end
	}
}

// closeArray looks at the end of the records. Whatever follows them counts as one fault.
func (t *tape) closeArray(used, at int, visit visitor) int {
	if !t.last {
		return used
	}
	if at == len(t.text) {
		visit.reject(max(used-1, 0), "ends an array that is not closed; the file may be cut short")
	} else if at = t.skipFiller(at + 1); at < len(t.text) {
		visit.reject(at, "follows the end of the array")
	}
	return len(t.text)
}

// resume returns where the records go on after a malformed one, or the end of the text.
func (f framing) resume(t *tape, start int) int {
	if f.layout != inArray {
		mark := []byte{f.lineEnd}
		if f.layout == inSequence && f.objects {
			mark = append(mark, '{')
		}
		if at := bytes.Index(t.text[start:], mark); at >= 0 {
			return start + at + 1
		}
		return len(t.text)
	}
	for at, depth, quoted := start, 0, false; at < len(t.text); at++ {
		switch c := t.text[at]; {
		case quoted && c == '\\':
			at++
		case c == '"' || quoted && c == f.lineEnd:
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case depth <= 0 && (c == ',' || c == ']'):
			return at
		case c == '}' || c == ']':
			depth--
		}
	}
	return len(t.text)
}
