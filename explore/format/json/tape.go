package json

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/pace"
	"lakeglass/explore/internal/source"
)

// kind is a bit, so that a shape can hold several.
type kind uint8

const (
	isBoolean kind = 1 << iota
	isNumber
	isString
	isArray
	isObject

	isNull kind = 0
)

// token is a value or a key. A container's items follow it, up to the token at end.
type token struct {
	kind kind
	// plain says that a string's bytes are its value.
	plain bool
	// Any other token has its text from start to end, without quotes.
	start, end int32
}

// tape holds the tokens of some values in a text.
type tape struct {
	text []byte
	// last says that no more text follows.
	last   bool
	tokens []token
	// hasLegacyText is set once a string was not UTF-8.
	hasLegacyText bool

	memory memory.Tally
}

func newTape(text []byte, last bool, account *memory.Account) *tape {
	return &tape{text: text, last: last, memory: memory.Tally{Account: account}}
}

var errIncomplete = errors.New("ends in the middle of a value")

// syntaxError reads on from "line 7".
type syntaxError struct {
	at     int
	reason string
}

func (e *syntaxError) Error() string { return e.reason }

func (t *tape) unexpected(at int, wanted string) error {
	if at >= len(t.text) || !t.last && !utf8.FullRune(t.text[at:]) {
		return errIncomplete
	}
	found, _ := utf8.DecodeRune(t.text[at:])
	return &syntaxError{at, fmt.Sprintf("has %q where JSON needs %s", found, wanted)}
}

func (t *tape) Close() { t.memory.Release() }

// after returns the token that follows a value and all that is in it.
func (t *tape) after(at int) int {
	if t.tokens[at].kind >= isArray {
		return int(t.tokens[at].end)
	}
	return at + 1
}

func (t *tape) skipSpace(at int) int {
	for at < len(t.text) && t.text[at] <= ' ' && (t.text[at] == ' ' || t.text[at] == '\n' || t.text[at] == '\r' || t.text[at] == '\t') {
		at++
	}
	return at
}

// peek returns 0 at the end of the text.
func (t *tape) peek(at int) byte {
	if at < len(t.text) {
		return t.text[at]
	}
	return 0
}

// makeRoom leaves room for a key and its value.
func (t *tape) makeRoom(ctx context.Context) error {
	const tokensBetweenChecks = 1 << 16
	if len(t.tokens)&(tokensBetweenChecks-2) == tokensBetweenChecks-2 {
		if err := pace.Check(ctx); err != nil {
			return err
		}
	}
	if len(t.tokens)+2 <= cap(t.tokens) {
		return nil
	}
	more := len(t.tokens)/2 + 256
	err := t.memory.Spend(more * int(unsafe.Sizeof(token{})))
	if err == nil {
		t.tokens = slices.Grow(t.tokens, more)
	}
	return err
}

// value adds the value that starts at an offset, and returns where it ends.
func (t *tape) value(ctx context.Context, at, depth int) (int, error) {
	if err := t.makeRoom(ctx); err != nil {
		return 0, err
	}
	switch first := t.peek(at); {
	case first == '"':
		return t.string(at)
	case first != '{' && first != '[':
		return t.word(at)
	case depth == source.MaxNesting:
		return 0, &syntaxError{at, fmt.Sprintf("is nested deeper than the limit of %d levels", source.MaxNesting)}
	case first == '{':
		return t.container(ctx, isObject, '}', at, depth)
	}
	return t.container(ctx, isArray, ']', at, depth)
}

func (t *tape) container(ctx context.Context, k kind, closer byte, at, depth int) (_ int, err error) {
	own := len(t.tokens)
	t.tokens = append(t.tokens, token{kind: k})
	at = t.skipSpace(at + 1)
	for more := t.peek(at) != closer; more; {
		if k == isObject {
			if at, err = t.key(at); err != nil {
				return 0, err
			}
		}
		if at, err = t.value(ctx, at, depth+1); err != nil {
			return 0, err
		}
		at = t.skipSpace(at)
		if more = t.peek(at) == ','; more {
			at = t.skipSpace(at + 1)
		} else if t.peek(at) != closer {
			return 0, t.unexpected(at, "a comma or "+string(closer))
		}
	}
	t.tokens[own].end = int32(len(t.tokens))
	return at + 1, nil
}

// key returns where the key's value starts.
func (t *tape) key(at int) (_ int, err error) {
	if t.peek(at) != '"' {
		return 0, t.unexpected(at, "a key in double quotes")
	}
	if at, err = t.string(at); err != nil {
		return 0, err
	}
	if at = t.skipSpace(at); t.peek(at) != ':' {
		return 0, t.unexpected(at, "a colon")
	}
	return t.skipSpace(at + 1), nil
}

func (t *tape) string(quote int) (int, error) {
	text, plain, bits := t.text, true, byte(0)
	for at := quote + 1; at < len(text); at++ {
		c := text[at]
		if bits |= c; c > '"' && c != '\\' {
			continue
		}
		switch c {
		case '"':
			if bits >= utf8.RuneSelf && !utf8.Valid(text[quote:at]) {
				plain, t.hasLegacyText = false, true
			}
			t.tokens = append(t.tokens, token{isString, plain, int32(quote + 1), int32(at)})
			return at + 1, nil
		case '\n', '\r':
			return 0, &syntaxError{quote, "has a string that is not closed"}
		case '\\':
			_, size := escaped(text[at:])
			if size == 0 && len(text)-at < len(`\u0000`) && !t.last {
				return 0, errIncomplete
			} else if size == 0 {
				return 0, &syntaxError{at, "has a backslash that starts no escape of JSON's"}
			}
			at, plain = at+size-1, false
		}
	}
	return 0, errIncomplete
}

// word reads a number or a name. Python writes NaN and Infinity, which the standard lacks.
func (t *tape) word(start int) (int, error) {
	end := start
	for c := t.peek(end); c-'0' <= 9 || (c|' ')-'a' < 26 || c == '-' || c == '.' || c == '+'; c = t.peek(end) {
		end++
	}
	word, k := t.text[start:end], isNumber
	switch {
	// What is no word may be the start of a comment.
	case !t.last && (end == len(t.text) || len(word) == 0 && strings.IndexByte("/`", t.text[end]) >= 0 && !bytes.ContainsAny(t.text[end:], "\r\n")):
		return 0, errIncomplete
	case len(word) == 0:
		return 0, t.unexpected(start, "a value")
	case isNumeral(word), string(word) == "NaN", string(word) == "Infinity", string(word) == "-Infinity":
	case string(word) == "true", string(word) == "false":
		k = isBoolean
	case string(word) == "null":
		k = isNull
	default:
		return 0, &syntaxError{start, fmt.Sprintf("has %.20q where JSON needs a value", word)}
	}
	t.tokens = append(t.tokens, token{k, true, int32(start), int32(end)})
	return end, nil
}

func isNumeral(word []byte) bool {
	digits := func() (count int) {
		for count < len(word) && word[count]-'0' <= 9 {
			count++
		}
		word = word[count:]
		return count
	}
	take := func(c byte) bool {
		found := len(word) > 0 && word[0] == c
		if found {
			word = word[1:]
		}
		return found
	}
	if take('-'); !take('0') && digits() == 0 || take('.') && digits() == 0 {
		return false
	}
	if take('e') || take('E') {
		_ = take('+') || take('-')
		return digits() > 0 && len(word) == 0
	}
	return len(word) == 0
}

// number returns a number with a sign on any exponent, without which package infer would take 12E3 for a code.
func (t *tape) number(at int) []byte {
	word := t.text[t.tokens[at].start:t.tokens[at].end]
	for i := len(word) - 2; i > 0 && word[i+1]-'0' <= 9; i-- {
		if word[i]|' ' == 'e' {
			return bytes.Join([][]byte{word[:i+1], word[i+1:]}, []byte("+"))
		}
	}
	return word
}
