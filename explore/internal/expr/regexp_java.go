package expr

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// javaRegexp is a regular expression that is written, and finds its matches, as in Java.
type javaRegexp struct {
	*regexp.Regexp
	// resumed matches just after a text's first character. It is nil unless a match can be empty.
	resumed *regexp.Regexp
}

func compileRegexp(pattern string) (javaRegexp, error) {
	translated, lacking := translateRegexp(pattern)
	if lacking != "" {
		return javaRegexp{}, fmt.Errorf("%s is not supported in a regular expression", lacking)
	}
	var r javaRegexp
	tree, err := syntax.Parse(translated, syntax.Perl)
	if err == nil {
		r.Regexp, err = regexp.Compile(translated)
	}
	if err == nil && canBeEmpty(tree) {
		r.resumed, err = regexp.Compile(`\A(?s:.)(?:` + translated + `)`)
	}
	if err != nil {
		return r, errors.New("bad regular expression: " + strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return r, nil
}

func canBeEmpty(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpConcat:
		return !slices.ContainsFunc(tree.Sub, func(part *syntax.Regexp) bool { return !canBeEmpty(part) })
	case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(tree.Sub, canBeEmpty)
	}
	return true
}

// matches finds all matches with their groups. Java counts an empty match that touches the one before, and Go does not.
func (r javaRegexp) matches(s []byte) ([][]int, error) {
	most := min(maxScalarItems, maxElements/max(r.NumSubexp(), 1))
	found := r.FindAllSubmatchIndex(s, most+1)
	if len(found) > most {
		return nil, errTooManyMatches
	} else if r.resumed == nil {
		return found, nil
	}
	var all [][]int
	for i, match := range found {
		all = append(all, match)
		end := match[1]
		if match[0] == end || i+1 < len(found) && found[i+1][0] == end {
			continue
		}
		_, size := utf8.DecodeLastRune(s[:end])
		if empty := r.resumed.FindSubmatchIndex(s[end-size:]); empty != nil {
			for j, at := range empty {
				if at >= 0 {
					empty[j] = end
				}
			}
			all = append(all, empty)
		}
	}
	return all, nil
}

const lineEnds = `\n\r\x{85}\x{2028}\x{2029}`

// translateRegexp respells what the two syntaxes read differently, or names what Go's lacks.
func translateRegexp(rest string) (translated, lacking string) {
	var out strings.Builder
	inClass, repeated, dotAll := false, false, false
	for rest != "" {
		piece, size := rest[:1], 1
		starts := func(prefixes ...string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(rest, prefix) })
		}
		switch {
		case starts(`\`):
			piece, size, lacking = translateEscape(rest, inClass)
		case inClass && starts("["):
			lacking = `a class inside a class (write \[ for a bracket)`
		case inClass && starts("&&"):
			lacking = "an intersection of classes (&&)"
		case inClass:
			inClass = piece != "]"
		case starts("["):
			size = len(rest) - len(strings.TrimPrefix(strings.TrimPrefix(rest[1:], "^"), "]"))
			piece, inClass = rest[:size], true
		case starts("(?=", "(?!"):
			lacking = "lookahead"
		case starts("(?<=", "(?<!"):
			lacking = "lookbehind"
		case starts("(?>"):
			lacking = "an atomic group"
		case starts("(?"):
			flags := rest[2 : len(rest)-len(strings.TrimLeft(rest[2:], "idmsuxU"))]
			if at := strings.IndexAny(flags, "dxU"); at >= 0 {
				lacking = "the flag " + flags[at:at+1]
			}
			// Go always ignores case by Unicode's rules, which is what u asks for.
			piece, size, dotAll = "(?"+strings.ReplaceAll(flags, "u", ""), 2+len(flags), dotAll || strings.Contains(flags, "s")
		case starts("{"):
			if after := strings.TrimLeft(rest[1:], "0123456789,"); strings.HasPrefix(after, "}") {
				size = len(rest) - len(after) + 1
				piece = rest[:size]
			}
		case starts("+") && repeated:
			lacking = "a possessive quantifier"
		case starts(".") && !dotAll:
			piece = "[^" + lineEnds + "]"
		}
		if lacking != "" {
			return "", lacking
		}
		out.WriteString(piece)
		repeated, rest = !inClass && starts("*", "+", "?", "{"), rest[size:]
	}
	return out.String(), ""
}

// translateEscape takes the escape at the start of rest.
func translateEscape(rest string, inClass bool) (piece string, size int, lacking string) {
	class := func(members string, size int) (string, int, string) {
		if !inClass {
			members = "[" + members + "]"
		}
		return members, size, ""
	}
	if len(rest) < 2 {
		return rest, 1, ""
	}
	switch letter := rest[1]; letter {
	case 'Q':
		quoted, after, _ := strings.Cut(rest[2:], `\E`)
		return strings.ReplaceAll(regexp.QuoteMeta(quoted), "-", `\-`), len(rest) - len(after), ""
	case 's':
		return class("[:space:]", 2)
	case 'S':
		return class("[:^space:]", 2)
	case 'h':
		return class(`\t\p{Zs}\x{180e}`, 2)
	case 'v':
		return class(`\v\f`+lineEnds, 2)
	case 'R':
		return `(?:\r\n|[\v\f` + lineEnds + `])`, 2, ""
	case 'e':
		return `\x1b`, 2, ""
	case 'u':
		size = min(len(rest), 6)
		return `\x{` + rest[2:size] + "}", size, ""
	case 'p', 'P':
		name, after, closed := strings.Cut(strings.TrimPrefix(rest[2:], "{"), "}")
		if !closed || rest[2] != '{' {
			break
		}
		size = len(rest) - len(after)
		if !slices.Contains(strings.Fields("Lower Upper ASCII Alpha Digit Alnum Punct Graph Print Blank Cntrl XDigit Space"), name) {
			return rest[:3] + strings.TrimPrefix(name, "Is") + "}", size, ""
		}
		if letter == 'P' {
			name = "^" + name
		}
		return class("[:"+strings.ToLower(name)+":]", size)
	case '1', '2', '3', '4', '5', '6', '7', '8', '9', 'k':
		return "", 0, "a backreference"
	case 'G', 'H', 'N', 'V', 'X', 'Z', 'c':
		return "", 0, "the escape " + rest[:2]
	}
	if rest[1] >= utf8.RuneSelf { // the backslash changes nothing
		return "", 1, ""
	}
	return rest[:2], 2, ""
}
