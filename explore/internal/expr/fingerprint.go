package expr

import (
	"math"
	"slices"

	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

var fingerprintFunction = function{name: "fingerprint", bind: bindFingerprint}

// Fingerprint returns 128 bits, in I128 storage, that stand for a row of values.
// NULL equals NULL and NaN equals NaN, but -0.0 is not 0.0. Under a random seed,
// two different rows get the same bits with a chance of about 2^-128.
func Fingerprint(seed int64, values ...*Expr) *Expr {
	args := slices.Concat([]*Expr{Literal(vector.Int64Of(seed))}, values)
	return &Expr{Op: OpCall, Type: vector.DecimalOf(38, 0), Name: fingerprintFunction.name, Args: args}
}

type fingerprinter struct {
	// seed also stands for NULL: its halves differ, as those of a number never do.
	seed  vector.Digest
	coded []codedDigests // by argument
	flat  []vector.Digest
	json  []byte
}

type codedDigests struct {
	dict    *vector.Vector
	digests []vector.Digest
}

func bindFingerprint(e *Expr) evaluator {
	f := &fingerprinter{seed: vector.Digest{A: 1, B: 2}.WithWord(uint64(e.Args[0].Value.Int)), coded: make([]codedDigests, len(e.Args))}
	return func(c *call) *vector.Vector {
		rows := vector.View[vector.Digest](c.alloc())
		for row := range rows {
			rows[row] = f.seed
		}
		for i := 1; i < len(c.args); i++ {
			f.absorb(rows, c.args[i], &f.coded[i])
		}
		return c.done()
	}
}

func (f *fingerprinter) absorb(rows []vector.Digest, v *vector.Vector, coded *codedDigests) {
	if v.Form == vector.Flat {
		f.flat = f.values(f.flat, v, len(rows))
		for row, value := range f.flat {
			rows[row] = rows[row].With(value)
		}
		return
	}
	if coded.dict != v.Dict {
		coded.dict, coded.digests = v.Dict, f.values(coded.digests, v.Dict, v.Dict.Len)
	}
	for row := range rows {
		entry := int32(0)
		if v.Form == vector.Dictionary {
			entry = v.Codes[row]
		}
		rows[row] = rows[row].With(coded.digests[entry])
	}
}

// values digests the first rows of a flat vector.
func (f *fingerprinter) values(dst []vector.Digest, v *vector.Vector, rows int) []vector.Digest {
	dst = vector.Resized(dst, rows)
	if v.Type.Storage() == vector.I64 && len(v.Valid) == 0 {
		for row, word := range vector.View[uint64](v.Data)[:rows] {
			dst[row] = vector.Digest{A: word, B: word}
		}
		return dst
	}
	storage := v.Type.Storage()
	for row := range dst {
		dst[row] = f.value(v, storage, row)
	}
	return dst
}

func (f *fingerprinter) value(v *vector.Vector, storage vector.Storage, row int) vector.Digest {
	if !v.Valid.Has(row) {
		return f.seed
	}
	var word uint64
	switch storage {
	case vector.Bits8:
		word = uint64(v.Data[row])
	case vector.I32:
		word = uint64(vector.View[uint32](v.Data)[row])
	case vector.I64, vector.U64:
		word = vector.View[uint64](v.Data)[row]
	case vector.F32:
		word = floatWord(float64(vector.View[float32](v.Data)[row]))
	case vector.F64:
		word = floatWord(vector.View[float64](v.Data)[row])
	case vector.I128:
		return f.seed.WithBytes(v.Data[16*row : 16*row+16])
	case vector.Bytes:
		return f.seed.WithBytes(f.spelling(v, row))
	default:
		return f.nested(v, storage, row)
	}
	return vector.Digest{A: word, B: word}
}

func floatWord(value float64) uint64 {
	if math.IsNaN(value) {
		value = math.NaN()
	}
	return math.Float64bits(value)
}

// spelling is a value's bytes. A variant has many encodings, and a rewrite may pick another.
func (f *fingerprinter) spelling(v *vector.Vector, row int) []byte {
	if v.Type.Kind == vector.Variant {
		if json, err := variant.AppendJSON(f.json[:0], v.Bytes(row)); err == nil {
			f.json = json
			return json
		}
	}
	return v.Bytes(row)
}

func (f *fingerprinter) nested(v *vector.Vector, storage vector.Storage, row int) vector.Digest {
	from, to := row, row+1
	if storage == vector.Lists {
		from, to = int(v.Offsets[row]), int(v.Offsets[row+1])
	}
	digest := f.seed.WithWord(uint64(to - from))
	for _, child := range v.Children {
		for at := from; at < to; at++ {
			digest = digest.With(f.value(child, child.Type.Storage(), at))
		}
	}
	return digest
}
