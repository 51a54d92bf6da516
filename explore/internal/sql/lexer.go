package sql

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	quotedToken
	numberToken
	stringToken
	binaryToken
	symbolToken
)

type token struct {
	Span
	kind tokenKind
	// key is a symbol, or a word in upper case: what the grammar matches.
	key string
	// text is a name as written, a string's value or a number less its suffix.
	text string
}

// symbols has longer ones first.
var symbols = strings.Fields("<=> >>> <= >= <> != == || :: -> => << >> ( ) [ ] , . ; : ? + - * / % = < > & | ^ ~ !")

type lexer struct {
	source string
	at     int
}

func (l *lexer) fail(start, end int, message string) {
	panic(ErrorAt(l.source, Span{start, end}, message))
}

func (l *lexer) byteAt(i int) byte {
	if i < len(l.source) {
		return l.source[i]
	}
	return 0
}

// scan returns the next token, and end tokens for ever after the last.
func (l *lexer) scan() token {
	l.skipBlanks()
	start := l.at
	t := l.scanToken()
	t.Span = Span{start, l.at}
	return t
}

func (l *lexer) scanToken() token {
	start := l.at
	c, next := l.byteAt(start), l.byteAt(start+1)
	switch {
	case start == len(l.source):
		return token{}
	case c == '\'':
		return token{kind: stringToken, text: l.quoted(true)}
	case c == '`' || c == '"':
		return token{kind: quotedToken, text: l.quoted(false)}
	case (c == 'r' || c == 'R') && next == '\'':
		l.at++
		return token{kind: stringToken, text: l.quoted(false)}
	case (c == 'x' || c == 'X') && next == '\'':
		l.at++
		digits := l.quoted(false)
		value, err := hex.DecodeString(strings.Repeat("0", len(digits)%2) + digits)
		if err != nil {
			l.fail(start, l.at, "a binary literal holds only hexadecimal digits")
		}
		return token{kind: binaryToken, text: string(value)}
	case isDigit(c) || c == '.' && isDigit(next) && !l.followsName():
		if t, ok := l.number(); ok {
			return t
		}
	}
	if l.at = l.wordEnd(start); l.at > start {
		word := l.source[start:l.at]
		return token{kind: wordToken, key: strings.ToUpper(word), text: word}
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(l.source[start:], symbol) {
			l.at += len(symbol)
			return token{kind: symbolToken, key: symbol}
		}
	}
	r, size := utf8.DecodeRuneInString(l.source[start:])
	message := fmt.Sprintf("unexpected character %q", r)
	if strings.ContainsRune("‘’“”", r) {
		message += "; use straight quotes"
	}
	l.fail(start, start+size, message)
	return token{}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// followsName tells the dot of t.2024_sales from that of .5.
func (l *lexer) followsName() bool {
	r, _ := utf8.DecodeLastRuneInString(l.source[:l.at])
	return isWordRune(r) || r == '`' || r == '"'
}

func (l *lexer) wordEnd(i int) int {
	for {
		r, size := utf8.DecodeRuneInString(l.source[i:])
		if !isWordRune(r) {
			return i
		}
		i += size
	}
}

func (l *lexer) digitsEnd(i int) int {
	for isDigit(l.byteAt(i)) {
		i++
	}
	return i
}

// number returns false for a name that starts with digits, which Spark allows.
func (l *lexer) number() (token, bool) {
	start := l.at
	whole := l.digitsEnd(start)
	end := whole
	if l.byteAt(end) == '.' {
		end = l.digitsEnd(end + 1)
	}
	if c := l.byteAt(end); c == 'e' || c == 'E' {
		digits := end + 1
		if c := l.byteAt(digits); c == '+' || c == '-' {
			digits++
		}
		if isDigit(l.byteAt(digits)) {
			end = l.digitsEnd(digits)
		}
	}
	l.at = l.wordEnd(end)
	suffix := strings.ToUpper(l.source[end:l.at])
	switch {
	case suffix == "" || oneOf(suffix, "D F BD") || end == whole && oneOf(suffix, "Y S L"):
		return token{kind: numberToken, text: l.source[start:end]}, true
	case l.wordEnd(start) != l.at:
		l.fail(start, l.at, fmt.Sprintf("%q is not a number", l.source[start:l.at]))
	}
	return token{}, false
}

func (l *lexer) skipBlanks() {
	for {
		rest := l.source[l.at:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case unicode.IsSpace(r) || r == '\uFEFF':
			l.at += size
		case strings.HasPrefix(rest, "--"):
			end := strings.IndexAny(rest, "\r\n")
			if end < 0 {
				end = len(rest)
			}
			l.at += end
		case strings.HasPrefix(rest, "/*"):
			l.skipComment()
		default:
			return
		}
	}
}

// skipComment passes a bracketed comment. They nest.
func (l *lexer) skipComment() {
	start := l.at
	l.at += 2
	for open := 1; open > 0; {
		switch rest := l.source[l.at:]; {
		case rest == "":
			l.fail(start, start+2, "this comment is never closed")
		case strings.HasPrefix(rest, "/*"):
			open++
			l.at += 2
		case strings.HasPrefix(rest, "*/"):
			open--
			l.at += 2
		default:
			l.at++
		}
	}
}

// quoted reads up to the closing quote. A doubled quote stands for itself.
func (l *lexer) quoted(escapes bool) string {
	start, quote := l.at, l.source[l.at]
	var value []byte
	for l.at++; l.at < len(l.source); {
		c := l.source[l.at]
		l.at++
		switch {
		case c == quote && l.byteAt(l.at) != quote:
			return string(value)
		case c == quote:
			l.at++
			value = append(value, c)
		case c == '\\' && escapes && l.at < len(l.source):
			value = l.escape(value)
		default:
			value = append(value, c)
		}
	}
	l.fail(start, l.at, fmt.Sprintf("this quote (%c) is never closed", quote))
	return ""
}

// escape appends what follows a backslash.
func (l *lexer) escape(value []byte) []byte {
	if r, ok := l.codePoint("u", 4, 16); ok {
		if utf16.IsSurrogate(r) {
			low, _ := l.codePoint(`\u`, 4, 16)
			r = utf16.DecodeRune(r, low)
		}
		return utf8.AppendRune(value, r)
	}
	if r, ok := l.codePoint("U", 8, 16); ok {
		return utf8.AppendRune(value, r)
	}
	c := l.source[l.at]
	if c == '0' || c == '1' {
		if r, ok := l.codePoint("", 3, 8); ok {
			return utf8.AppendRune(value, r)
		}
	}
	l.at++
	if i := strings.IndexByte("0bnrtZ", c); i >= 0 {
		return append(value, "\x00\b\n\r\t\x1a"[i])
	}
	if c == '%' || c == '_' { // these keep the backslash, for LIKE
		value = append(value, '\\')
	}
	return append(value, c)
}

func (l *lexer) codePoint(prefix string, digits, base int) (rune, bool) {
	rest, ok := strings.CutPrefix(l.source[l.at:], prefix)
	if !ok || len(rest) < digits {
		return 0, false
	}
	code, err := strconv.ParseUint(rest[:digits], base, 31)
	if err != nil {
		return 0, false
	}
	l.at += len(prefix) + digits
	return rune(code), true
}

// oneOf reports whether key is in a list with spaces between its entries.
func oneOf(key, list string) bool {
	for list != "" {
		var entry string
		if entry, list, _ = strings.Cut(list, " "); entry == key {
			return true
		}
	}
	return false
}
