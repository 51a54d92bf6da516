package expr

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"unicode/utf8"

	"lakeglass/explore/internal/vector"
)

func stringFunctions() []function {
	text := func(name, params, doc string, fewest int, f func([]byte, *call, int) []byte, types ...*vector.Type) function {
		return function{name: name, signature: name + "(" + params + ")", doc: doc, min: fewest, max: len(types),
			resolve: typed(stringType, types...), bind: stateless(eachText(f))}
	}
	measure := func(name, doc string) function {
		return function{name: name, signature: name + "(s)", doc: doc, min: 1, max: 1, resolve: textOrBinary(intType), bind: stateless(length)}
	}
	recase := func(name, doc string, to letterCase) function {
		return function{name: name, signature: name + "(s)", doc: doc, min: 1, max: 1, resolve: typed(stringType, stringType), bind: stateless(to.evaluate)}
	}
	cut := func(name, params, doc string, most int, f func([]byte, *call, int) []byte) function {
		return function{name: name, signature: name + "(" + params + ")", doc: doc, min: 2, max: most,
			resolve: textOrBinary(nil), bind: stateless(eachPart(f))}
	}
	s, n := stringType, bigintType
	return []function{
		measure("length", "The characters of a string, or the bytes of a binary."),
		{name: "char_length", signature: "char_length(s)", doc: "`length`", min: 1, max: 1, resolve: alias("length")},
		measure("octet_length", "The bytes of a string or binary."),
		recase("lower", "In lower case.", lowerCase),
		recase("upper", "In upper case.", upperCase),
		text("trim", "[chars,] s", "Without spaces, or the given characters, at either end.", 1, trimmer(bytes.Trim), s, s),
		text("ltrim", "[chars,] s", "`trim` at the start only.", 1, trimmer(bytes.TrimLeft), s, s),
		text("rtrim", "[chars,] s", "`trim` at the end only.", 1, trimmer(bytes.TrimRight), s, s),
		{name: "btrim", signature: "btrim(s[, chars])", doc: "`trim` with its arguments in the other order.", min: 1, max: 2, resolve: reversed("trim")},
		cut("substring", "s, start[, length]", "Part of a string or binary. start counts from 1, or from the end if negative.", 3, substring),
		{name: "substr", signature: "substr(s, start[, length])", doc: "`substring`", min: 2, max: 3, resolve: alias("substring")},
		cut("left", "s, n", "The first n characters.", 2, func(dst []byte, c *call, row int) []byte { return c.appendPart(dst, row, 1, c.int(1, row)) }),
		cut("right", "s, n", "The last n characters.", 2, right),
		{name: "concat", signature: "concat(a, ...)", doc: "Joins strings, binaries or arrays; NULL if any is NULL.", min: 0, max: many,
			resolve: resolveConcat, bind: bindConcat},
		{name: "||", operator: true, signature: "a || b", doc: "`concat(a, b)`", min: 2, max: many, resolve: alias("concat")},
		{name: "concat_ws", signature: "concat_ws(separator, a, ...)", doc: "Joins strings and arrays of strings, leaving out NULLs.", min: 1, max: many,
			resolve: resolveConcatWith, bind: stateless(concatWith)},
		{name: "locate", signature: "locate(part, s[, start])", doc: "The position of part in s, counting from 1; 0 if absent.", min: 2, max: 3,
			resolve: resolveLocate, bind: stateless(eachInt(locate))},
		{name: "position", signature: "position(part, s[, start])", doc: "`locate`", min: 2, max: 3, resolve: alias("locate")},
		{name: "instr", signature: "instr(s, part)", doc: "`locate(part, s)`", min: 2, max: 2, resolve: reversed("locate")},
		text("replace", "s, old[, new]", "Replaces, or removes, every occurrence of old.", 2, replace, s, s, s),
		text("split_part", "s, delimiter, n", "The nth part, from the end if n is negative; empty if there is none.", 3, splitPart, s, s, n).failing(),
		define("lpad(s, length[, pad])", "Pads on the left, or cuts, to a length. pad is by default a space, or for a binary a zero.", resolvePad, stateless(eachText(padder(true)))).failing(),
		define("rpad(s, length[, pad])", "`lpad` on the right.", resolvePad, stateless(eachText(padder(false)))).failing(),
		{name: "reverse", signature: "reverse(x)", doc: "A string or an array, backwards.", min: 1, max: 1, resolve: resolveConcat, bind: bindReverse},
		text("repeat", "s, n", "s, n times.", 2, repeat, s, n).failing(),
		{name: "hex", signature: "hex(x)", doc: "An integer, or the bytes of a string or binary, in upper-case hexadecimal.", min: 1, max: 1,
			resolve: resolveHex, bind: stateless(eachText(hexadecimal))},
	}
}

func reversed(name string) resolver {
	return func(_ string, args []*Expr) (*Expr, error) {
		slices.Reverse(args)
		return Call(name, args...)
	}
}

// textOrBinary resolves a string or binary followed by integers. A nil result is the first argument's type.
func textOrBinary(result *vector.Type) resolver {
	return func(name string, args []*Expr) (*Expr, error) {
		subject := stringType
		if args[0].Type.Kind == vector.Binary {
			subject = binaryType
		}
		if result == nil {
			return typed(subject, subject, bigintType)(name, args)
		}
		return typed(result, subject, bigintType)(name, args)
	}
}

func trimmer(trim func([]byte, string) []byte) func([]byte, *call, int) []byte {
	return func(dst []byte, c *call, row int) []byte {
		if len(c.args) == 1 {
			return append(dst, trim(c.bytes(0, row), " ")...)
		}
		return append(dst, trim(c.bytes(1, row), string(c.bytes(0, row)))...)
	}
}

func resolveConcat(name string, args []*Expr) (*Expr, error) {
	is := func(kind vector.Kind) func(*Expr) bool { return func(e *Expr) bool { return e.Type.Kind == kind } }
	if slices.ContainsFunc(args, is(vector.List)) {
		t, err := unify(name, args)
		if err != nil {
			return nil, err
		}
		return apply(name, t, args...), nil
	}
	if name == "concat" && len(args) > 0 && !slices.ContainsFunc(args, func(e *Expr) bool { return !is(vector.Binary)(e) }) {
		return apply(name, binaryType, args...), nil
	}
	return typed(stringType, stringType)(name, args)
}

func bindConcat(e *Expr) evaluator {
	if e.Type.Kind == vector.List {
		return eachScalar(func(args []vector.Scalar, t *vector.Type) (vector.Scalar, error) {
			joined := vector.Scalar{Type: t}
			for _, arg := range args {
				joined.Items = append(joined.Items, arg.Items...)
			}
			return joined, nil
		})
	}
	return eachText(func(dst []byte, c *call, row int) []byte {
		for i := 0; i < len(c.args) && len(dst) <= maxText; i++ {
			dst = append(dst, c.bytes(i, row)...)
		}
		return dst
	})
}

func resolveConcatWith(name string, args []*Expr) (*Expr, error) {
	for i, arg := range args {
		switch t := arg.Type; {
		case i > 0 && t.Kind == vector.List && castsImplicitly(t.Element(), stringType):
			args[i] = coerce(arg, vector.ListOf(stringType))
		case castsImplicitly(t, stringType):
			args[i] = coerce(arg, stringType)
		default:
			return nil, mismatch(name, args...)
		}
	}
	return apply(name, stringType, args...), nil
}

func concatWith(c *call) *vector.Vector {
	c.requireValid(c.validity(0))
	return c.textRows(func(dst []byte, c *call, row int) []byte {
		var separator []byte
		for _, arg := range c.args[1:] {
			v, from := arg.Locate(row)
			to := from + 1
			if v.Type.Kind == vector.List && v.Valid.Has(from) {
				v, from, to = v.Children[0], int(v.Offsets[from]), int(v.Offsets[to])
			}
			for at := from; at < to && len(dst) <= maxText; at++ {
				if v.Valid.Has(at) {
					dst, separator = append(append(dst, separator...), v.Bytes(at)...), c.bytes(0, row)
				}
			}
		}
		return dst
	})
}

// resolveLocate gives 0 for a start that is NULL, as Spark does.
func resolveLocate(name string, args []*Expr) (*Expr, error) {
	e, err := typed(intType, stringType, stringType, bigintType)(name, args)
	if err != nil || len(args) == 2 || args[2].isValue() {
		return e, err
	}
	return Call("case", apply("isnull", booleanType, args[2]), integer(0), e)
}

func locate(c *call, row int) int64 {
	part, s, start := c.bytes(0, row), c.bytes(1, row), int64(1)
	if len(c.args) == 3 {
		start = c.int(2, row)
	}
	if start < 1 {
		return 0
	}
	if len(part) == 0 {
		return 1
	}
	s = s[skipChars(s, start-1):]
	if at := bytes.Index(s, part); at >= 0 {
		return start + charCount(s[:at])
	}
	return 0
}

func replace(dst []byte, c *call, row int) []byte {
	s, old := c.bytes(0, row), c.bytes(1, row)
	for len(old) > 0 && len(dst) <= maxText {
		before, after, found := bytes.Cut(s, old)
		if !found {
			break
		}
		if dst, s = append(dst, before...), after; len(c.args) == 3 {
			dst = append(dst, c.bytes(2, row)...)
		}
	}
	return append(dst, s...)
}

var errIndexZero = errors.New("positions count from 1, or from -1 at the end")

func splitPart(dst []byte, c *call, row int) []byte {
	s, delimiter, n := c.bytes(0, row), c.bytes(1, row), c.int(2, row)
	switch {
	case n == 0:
		c.fail(row, errIndexZero)
	case len(delimiter) == 0 && (n == 1 || n == -1):
		return append(dst, s...)
	case len(delimiter) == 0:
		return dst
	case n < 0:
		n += int64(bytes.Count(s, delimiter)) + 2
	}
	for found := true; found && n > 0; n-- {
		var part []byte
		if part, s, found = bytes.Cut(s, delimiter); n == 1 {
			return append(dst, part...)
		}
	}
	return dst
}

func bindReverse(e *Expr) evaluator {
	if e.Type.Kind == vector.List {
		return eachScalar(func(args []vector.Scalar, _ *vector.Type) (vector.Scalar, error) {
			slices.Reverse(args[0].Items)
			return args[0], nil
		})
	}
	return eachText(func(dst []byte, c *call, row int) []byte {
		for s := c.bytes(0, row); len(s) > 0; {
			_, size := utf8.DecodeLastRune(s)
			dst, s = append(dst, s[len(s)-size:]...), s[:len(s)-size]
		}
		return dst
	})
}

func resolveHex(name string, args []*Expr) (*Expr, error) {
	switch t := args[0].Type; {
	case t.Kind == vector.Uint64:
		return apply(name, stringType, args...), nil
	case t.IsNumeric():
		return typed(stringType, bigintType)(name, args)
	case canCast(t, binaryType):
		return apply(name, stringType, coerce(args[0], binaryType)), nil
	}
	return nil, mismatch(name, args...)
}

func hexadecimal(dst []byte, c *call, row int) []byte {
	if c.args[0].Type.IsInteger() {
		var digits [16]byte
		return upperCase.append(dst, strconv.AppendUint(digits[:0], uint64(c.int(0, row)), 16))
	}
	const digits = "0123456789ABCDEF"
	for _, b := range c.bytes(0, row) {
		dst = append(dst, digits[b>>4], digits[b&15])
	}
	return dst
}
