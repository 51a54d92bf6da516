// Package wire is the binary encoding that engine instances exchange.
// Both ends are always the same build, so it has no version and is never stored.
package wire

import (
	"encoding/binary"
	"errors"
)

// Writer appends values to Data.
type Writer struct{ Data []byte }

func (w *Writer) Int(v int)     { w.Int64(int64(v)) }
func (w *Writer) Int64(v int64) { w.Data = binary.AppendVarint(w.Data, v) }

func (w *Writer) Bool(v bool) {
	if v {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

func (w *Writer) Bytes(v []byte) {
	w.Int(len(v))
	w.Data = append(w.Data, v...)
}

func (w *Writer) String(v string) {
	w.Int(len(v))
	w.Data = append(w.Data, v...)
}

func (w *Writer) Strings(v []string) {
	w.Int(len(v))
	for _, s := range v {
		w.String(s)
	}
}

// Reader takes values off Data. After the first fault it returns zeros and Err is set.
type Reader struct {
	Data []byte
	Err  error
}

var errShort = errors.New("internal error: a message between workers was cut short")

func (r *Reader) fail() { r.Data, r.Err = nil, errShort }

func (r *Reader) Int() int   { return int(r.Int64()) }
func (r *Reader) Bool() bool { return r.Int64() != 0 }

func (r *Reader) Int64() int64 {
	v, n := binary.Varint(r.Data)
	if n <= 0 {
		r.fail()
		return 0
	}
	r.Data = r.Data[n:]
	return v
}

// Count reads the length of a list whose items each take at least one byte.
func (r *Reader) Count() int {
	n := r.Int()
	if n < 0 || n > len(r.Data) {
		r.fail()
		return 0
	}
	return n
}

// Bytes returns a part of Data, not a copy.
func (r *Reader) Bytes() []byte {
	n := r.Count()
	v := r.Data[:n:n]
	r.Data = r.Data[n:]
	return v
}

// Text reads what Writer.String wrote.
func (r *Reader) Text() string { return string(r.Bytes()) }

func (r *Reader) Strings() []string {
	v := make([]string, r.Count())
	for i := range v {
		v[i] = r.Text()
	}
	return v
}
