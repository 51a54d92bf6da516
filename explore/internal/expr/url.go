package expr

import (
	"bytes"
	"errors"
	"regexp"
	"unicode"
)

func urlFunctions() []function {
	parse := define("parse_url(url, part[, key])", "A URL's `PROTOCOL`, `AUTHORITY`, `USERINFO`, `HOST`, `PATH`, `QUERY`, `FILE` or `REF`, or one key of its `QUERY`.",
		typed(stringType, stringType), bindParseURL).failing()
	return []function{parse, triedAs(parse)}
}

// urlSyntax follows RFC 2396, as Java does. An authority whose host is neither a name nor an address has no parts.
type urlSyntax struct{ whole, authority, badEscape *regexp.Regexp }

func compileURLSyntax() urlSyntax {
	const label, lastLabel = `[[:alnum:]](?:[[:alnum:]-]*[[:alnum:]])?`, `[[:alpha:]](?:[[:alnum:]-]*[[:alnum:]])?`
	return urlSyntax{
		whole: regexp.MustCompile(`^(?:(?P<PROTOCOL>[[:alpha:]][[:alnum:]+.-]*):)?(?://(?P<AUTHORITY>[^/?#]+)?)?` +
			`(?P<FILE>(?P<PATH>[^?#]*)(?:\?(?P<QUERY>[^#]*))?)(?:#(?P<REF>[^#]*))?$`),
		authority: regexp.MustCompile(`^(?:(?P<USERINFO>[^@]*)@)?` +
			`(?P<HOST>\[[[:xdigit:]:.]+\]|\d{1,3}(?:\.\d{1,3}){3}|(?:(?:` + label + `\.)+` + lastLabel + `|` + label + `)\.?)(?::\d*)?$`),
		badEscape: regexp.MustCompile(`%[[:xdigit:]]?(?:$|[[:^xdigit:]])`),
	}
}

var errURL = errors.New("not a valid URL; try_parse_url gives NULL instead")

func bindParseURL(*Expr) evaluator {
	syntax := compileURLSyntax()
	return eachTextOrError(func(dst []byte, c *call, row int) ([]byte, error) {
		name := string(c.bytes(1, row))
		if len(c.args) == 3 && name != "QUERY" {
			c.setNull(row)
			return dst, nil
		}
		part, err := syntax.part(c.bytes(0, row), name)
		if len(c.args) == 3 {
			part = queryValue(part, c.bytes(2, row))
		}
		if err == nil && part == nil {
			c.setNull(row)
		}
		return append(dst, part...), err
	})
}

// part returns nil for a part that the URL lacks.
func (u urlSyntax) part(url []byte, name string) ([]byte, error) {
	url = append([]byte{}, url...) // an empty part must not be nil
	parts := u.whole.FindSubmatch(url)
	if parts == nil || u.badEscape.Match(url) || bytes.ContainsAny(url, "\"<>\\^`{|}") ||
		bytes.ContainsFunc(url, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return nil, errURL
	}
	get := func(name string) []byte { return parts[u.whole.SubexpIndex(name)] }
	scheme, path := get("PROTOCOL"), get("PATH")
	firstSegment, _, _ := bytes.Cut(path, []byte("/"))
	opaque := scheme != nil && !bytes.HasPrefix(url[len(scheme):], []byte(":/"))
	switch {
	case scheme == nil && bytes.ContainsRune(firstSegment, ':'), !opaque && bytes.ContainsAny(path, "[]"),
		opaque && len(get("FILE")) == 0, bytes.HasSuffix(url, []byte("//")) && len(get("FILE"))+len(get("REF")) == 0:
		return nil, errURL
	case opaque && name != "PROTOCOL" && name != "REF":
		return nil, nil
	case u.whole.SubexpIndex(name) > 0:
		return get(name), nil
	}
	if server, at := u.authority.FindSubmatch(get("AUTHORITY")), u.authority.SubexpIndex(name); server != nil && at > 0 {
		return server[at], nil
	}
	return nil, nil
}

func queryValue(query, key []byte) []byte {
	for pair := range bytes.SplitSeq(query, []byte("&")) {
		if name, value, ok := bytes.Cut(pair, []byte("=")); ok && bytes.Equal(name, key) {
			return value
		}
	}
	return nil
}
