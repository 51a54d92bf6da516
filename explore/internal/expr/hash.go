//go:build !lean

package expr

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

func hashFunctions() []function {
	digest := func(signature, doc string, algorithms map[int64]func() hash.Hash) function {
		return define(signature, doc, typed(stringType, binaryType, bigintType), func(*Expr) evaluator { return eachDigest(algorithms) })
	}
	return []function{
		digest("md5(s)", "The MD5 digest of a string or binary, in hexadecimal.", map[int64]func() hash.Hash{0: md5.New}),
		digest("sha1(s)", "The SHA-1 digest.", map[int64]func() hash.Hash{0: sha1.New}),
		synonym("sha(s)", "sha1"),
		digest("sha2(s, bits)", "The SHA-2 digest of 224, 256 (also 0), 384 or 512 bits; NULL for any other.",
			map[int64]func() hash.Hash{0: sha256.New, 224: sha256.New224, 256: sha256.New, 384: sha512.New384, 512: sha512.New}),
		fixed("crc32(s)", "The CRC-32 checksum, as a bigint.",
			eachInt(func(c *call, row int) int64 { return int64(crc32.ChecksumIEEE(c.bytes(0, row))) }), bigintType, binaryType),
		define("hash(a, ...)", "Spark's 32-bit Murmur3 hash of the values. Never NULL.", resolveHash(intType), bindHash(murmur3)),
		define("xxhash64(a, ...)", "Spark's 64-bit xxHash of the values. Never NULL.", resolveHash(bigintType), bindHash(seededXXHash)),
	}
}

// eachDigest picks an algorithm by the second argument, which is 0 if absent.
func eachDigest(algorithms map[int64]func() hash.Hash) evaluator {
	hashes := map[int64]hash.Hash{}
	for size, create := range algorithms {
		hashes[size] = create()
	}
	var sum []byte
	return eachText(func(dst []byte, c *call, row int) []byte {
		h := hashes[0]
		if len(c.args) == 2 {
			h = hashes[c.int(1, row)]
		}
		if h == nil {
			c.setNull(row)
			return dst
		}
		h.Reset()
		h.Write(c.bytes(0, row))
		sum = h.Sum(sum[:0])
		return hex.AppendEncode(dst, sum)
	})
}

func resolveHash(result *vector.Type) resolver {
	return func(name string, args []*Expr) (*Expr, error) {
		if slices.ContainsFunc(args, func(e *Expr) bool { return !e.Type.Orderable() }) {
			return nil, mismatch(name, args...)
		}
		for i, arg := range args {
			if args[i] = coerce(arg, signed(arg.Type)); arg.Type.Kind == vector.Timestamp {
				args[i] = coerce(arg, vector.TimestampOf(vector.Micros, arg.Type.UTC))
			}
		}
		return apply(name, result, args...), nil
	}
}

// hasher feeds each value's hash to the next as its seed.
type hasher struct {
	mix  func(data []byte, seed uint64) uint64
	word [8]byte
}

func bindHash(mix func([]byte, uint64) uint64) func(*Expr) evaluator {
	return func(*Expr) evaluator {
		h := hasher{mix: mix}
		return func(c *call) *vector.Vector {
			results := c.intResults()
			for row := range results {
				seed := uint64(42)
				for _, arg := range c.args {
					seed = h.row(arg, row, seed)
				}
				results[row] = int64(seed)
			}
			return c.storeInts(results, 0)
		}
	}
}

func (h *hasher) row(v *vector.Vector, row int, seed uint64) uint64 {
	v, row = v.Locate(row)
	if len(v.Children) == 0 || v.IsNull(row) {
		return h.value(v.Get(row), seed)
	}
	from, to := row, row+1
	if v.Type.Kind == vector.List {
		from, to = int(v.Offsets[row]), int(v.Offsets[row+1])
	}
	for at := from; at < to; at++ {
		for _, child := range v.Children {
			seed = h.row(child, at, seed)
		}
	}
	return seed
}

func (h *hasher) value(s vector.Scalar, seed uint64) uint64 {
	word, size := uint64(s.Int), max(s.Type.Storage().Width(), 4)
	switch t := s.Type; {
	case s.Null:
		return seed
	case t.Kind == vector.Decimal && t.Precision > narrowDigits || t.Storage() == vector.I128:
		return h.mix(vector.TwosComplement(s.Big()), seed)
	case t.Storage() == vector.Bytes:
		return h.mix(s.Bytes, seed)
	case math.IsNaN(s.Float): // Java's NaN
		if word = 0x7ff8 << 48; size == 4 {
			word = 0x7fc0 << 16
		}
	case s.Float != 0 && size == 4:
		word = uint64(math.Float32bits(float32(s.Float)))
	case s.Float != 0:
		word = math.Float64bits(s.Float)
	}
	binary.LittleEndian.PutUint64(h.word[:], word)
	return h.mix(h.word[:size], seed)
}

func seededXXHash(data []byte, seed uint64) uint64 {
	var digest xxhash.Digest
	digest.ResetWithSeed(seed)
	_, _ = digest.Write(data)
	return digest.Sum64()
}

func murmur3(data []byte, seed uint64) uint64 {
	return uint64(int32(kernel.SparkMurmur3(data, uint32(seed))))
}
