package vector

import "lakeglass/explore/internal/wire"

func (t *Type) Encode(w *wire.Writer) {
	w.Int(int(t.Kind))
	w.Int(t.Precision)
	w.Int(t.Scale)
	w.Int(int(t.Unit))
	w.Bool(t.UTC)
	w.Int(len(t.Fields))
	for _, field := range t.Fields {
		w.String(field.Name)
		field.Type.Encode(w)
	}
}

func DecodeType(r *wire.Reader) *Type {
	t := &Type{Kind: Kind(r.Int()), Precision: r.Int(), Scale: r.Int(), Unit: Unit(r.Int()), UTC: r.Bool()}
	for range r.Count() {
		t.Fields = append(t.Fields, Field{Name: r.Text(), Type: DecodeType(r)})
	}
	return t
}

// Encode writes a vector of any form; it arrives flat.
func (v *Vector) Encode(w *wire.Writer) {
	v.Type.Encode(w)
	v.Flatten(new(Vector)).encodeBuffers(w)
}

func (v *Vector) encodeBuffers(w *wire.Writer) {
	w.Int(v.Len)
	w.Bytes(BytesOf([]uint64(v.Valid)))
	w.Bytes(v.Data)
	w.Bytes(BytesOf(v.Offsets))
	for _, child := range v.Children {
		child.encodeBuffers(w)
	}
}

// DecodeVector returns a vector that points into the message.
func DecodeVector(r *wire.Reader) *Vector { return decodeBuffers(r, DecodeType(r)) }

func decodeBuffers(r *wire.Reader, t *Type) *Vector {
	v := &Vector{Type: t, Len: r.Int(), Valid: View[uint64](r.Bytes()), Data: r.Bytes(), Offsets: View[int32](r.Bytes())}
	for _, field := range t.Fields {
		v.Children = append(v.Children, decodeBuffers(r, field.Type))
	}
	return v
}

func (s Scalar) Encode(w *wire.Writer) { NewConstant(s, 1).Dict.Encode(w) }

func DecodeScalar(r *wire.Reader) Scalar {
	v := DecodeVector(r)
	if r.Err != nil {
		return NullOf(v.Type)
	}
	return v.Get(0).Clone()
}

// Encode writes a batch, which may be nil.
func (b *Batch) Encode(w *wire.Writer) {
	w.Bool(b != nil)
	if b == nil {
		return
	}
	w.Int(b.Len)
	w.Int(len(b.Columns))
	for _, column := range b.Columns {
		column.Encode(w)
	}
}

func DecodeBatch(r *wire.Reader) *Batch {
	if !r.Bool() {
		return nil
	}
	b := &Batch{Len: r.Int()}
	for range r.Count() {
		b.Columns = append(b.Columns, DecodeVector(r))
	}
	return b
}
