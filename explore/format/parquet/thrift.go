package parquet

// thrift reads Thrift's compact protocol in place, without allocating. After
// a fault every read gives zero and every loop ends, so callers check once.
type thrift struct {
	data  []byte
	at    int
	fault fault
}

type fault uint8

const (
	noFault fault = iota
	cutShort
	malformed
)

// The protocol's type codes.
const (
	thriftStop = iota
	thriftTrue
	thriftFalse
	thriftByte
	thriftInt16
	thriftInt32
	thriftInt64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	thriftMap
	thriftStruct
	thriftUUID
)

const maxThriftDepth = 32

func (t *thrift) fail(why fault) {
	if t.fault == noFault {
		t.fault = why
	}
	t.at = len(t.data)
}

func (t *thrift) byte() byte {
	if t.at < len(t.data) {
		t.at++
		return t.data[t.at-1]
	}
	t.fail(cutShort)
	return 0
}

func (t *thrift) unsigned() (value uint64) {
	for shift := 0; shift < 64; shift += 7 {
		b := t.byte()
		value |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return value
		}
	}
	t.fail(malformed)
	return 0
}

func (t *thrift) int() int64 {
	zigzag := t.unsigned()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// count admits a number of things that each take at least a byte.
func (t *thrift) count(n uint64) int {
	if n > uint64(len(t.data)-t.at) {
		t.fail(cutShort)
		return 0
	}
	return int(n)
}

func (t *thrift) take(size uint64) []byte {
	n := t.count(size)
	t.at += n
	return t.data[t.at-n : t.at : t.at]
}

func (t *thrift) binary() []byte { return t.take(t.unsigned()) }

func (t *thrift) list() (length int, element byte) {
	header := t.byte()
	n := uint64(header >> 4)
	if n == 15 {
		n = t.unsigned()
	}
	return t.count(n), header & 15
}

// skip passes a field's value.
func (t *thrift) skip(kind byte, depth int) {
	if depth > maxThriftDepth {
		t.fail(malformed)
		return
	}
	switch kind {
	case thriftTrue, thriftFalse:
	case thriftByte:
		t.byte()
	case thriftInt16, thriftInt32, thriftInt64:
		t.unsigned()
	case thriftDouble:
		t.take(8)
	case thriftUUID:
		t.take(16)
	case thriftBinary:
		t.binary()
	case thriftList, thriftSet:
		n, element := t.list()
		t.skipElements(n, element, depth)
	case thriftMap:
		if n := t.count(t.unsigned()); n > 0 {
			for kinds := t.byte(); n > 0 && t.fault == noFault; n-- {
				t.skipElements(1, kinds>>4, depth)
				t.skipElements(1, kinds&15, depth)
			}
		}
	case thriftStruct:
		t.skipStruct(depth)
	default:
		t.fail(malformed)
	}
}

func (t *thrift) skipElements(n int, kind byte, depth int) {
	if kind == thriftTrue || kind == thriftFalse {
		kind = thriftByte // only a field's header can hold a boolean
	}
	for ; n > 0 && t.fault == noFault; n-- {
		t.skip(kind, depth+1)
	}
}

// skipStruct is most of the work of opening a wide file, so it passes integers without a call.
func (t *thrift) skipStruct(depth int) {
	data, at := t.data, t.at
	for at < len(data) {
		header := data[at]
		at++
		if header == thriftStop {
			t.at = at
			return
		}
		if kind := header & 15; header > 15 && kind >= thriftInt16 && kind <= thriftInt64 {
			for at < len(data) && data[at] >= 0x80 {
				at++
			}
			at++
			continue
		}
		t.at = at
		if header <= 15 {
			t.unsigned()
		}
		t.skip(header&15, depth+1)
		at = t.at
	}
	t.fail(cutShort)
}

// fields walks a struct. A value that is not asked for, or has another type
// than the one asked for, is skipped: forks of the format reuse field ids.
type fields struct {
	t       *thrift
	id      int64
	pending byte // the type of the value not yet read, or thriftStop
}

func (t *thrift) fields() fields { return fields{t: t} }

func (f *fields) next() bool {
	if f.t == nil {
		return false
	}
	if f.pending != thriftStop {
		f.t.skip(f.pending, 0)
	}
	header := f.t.byte()
	if f.pending = header & 15; f.pending == thriftStop {
		return false
	}
	if header > 15 {
		f.id += int64(header >> 4)
	} else {
		f.id = f.t.int()
	}
	return true
}

func (f *fields) claim(kind byte) bool {
	if f.pending != kind {
		return false
	}
	f.pending = thriftStop
	return true
}

func (f *fields) bool() bool { return f.claim(thriftTrue) }

func (f *fields) int() int64 {
	switch {
	case f.claim(thriftInt64), f.claim(thriftInt32), f.claim(thriftInt16):
		return f.t.int()
	case f.claim(thriftByte):
		return int64(int8(f.t.byte()))
	}
	return 0
}

// int32 reads a size or count, which is then safe to add and multiply as an int.
func (f *fields) int32() int {
	value := f.int()
	if value != int64(int32(value)) {
		f.t.fail(malformed)
		return 0
	}
	return int(value)
}

// binary is nil only for a value of another type.
func (f *fields) binary() []byte {
	if f.claim(thriftBinary) {
		return f.t.binary()
	}
	return nil
}

// fields enters a struct, which the caller must walk to its end.
func (f *fields) fields() fields {
	if f.claim(thriftStruct) {
		return f.t.fields()
	}
	return fields{}
}

// member returns which member of a union is set, or 0.
func (f fields) member() (id int64) {
	for f.next() {
		id = f.id
	}
	return id
}

// list enters a list and returns its length. The caller must read every element.
func (f *fields) list(element byte) int {
	if !f.claim(thriftList) {
		return 0
	}
	n, kind := f.t.list()
	if sameFamily(kind) != sameFamily(element) {
		f.t.skipElements(n, kind, 0)
		return 0
	}
	return n
}

// sameFamily maps type codes that are spelled alike to one of them.
func sameFamily(kind byte) byte {
	switch kind {
	case thriftFalse:
		return thriftTrue
	case thriftInt16, thriftInt32:
		return thriftInt64
	}
	return kind
}
