package vortex

import (
	"strings"
	"testing"

	"lakeglass/explore"
	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/table/folder"
)

var (
	longType = typeOf(primitiveKind, int(i64))
	// The scalars 0 and 2^30.
	zero, vast = proto(nil, nil, nil, 0), proto(nil, nil, nil, 1<<30)
)

func constantAt(buffer uint16) *slots { return arrayOf("vortex.constant", "", nil, buffer) }

func nest(times int, inner *slots, wrap func(*slots) *slots) *slots {
	for range times {
		inner = wrap(inner)
	}
	return inner
}

func structAround(member *slots) *slots { return typeOf(structKind, []any{"a"}, []any{member}) }

func TestHostileFilesAreRefusedEarly(t *testing.T) {
	const tooManyParts = "its metadata has more parts than bytes for them"
	longs := func(array *slots, buffers ...string) []byte {
		return sketch{dtype: longType, rows: 1, array: array, buffers: buffers}.bytes()
	}
	wideStruct := typeOf(structKind, times(1000, ""), times(1000, longType), 1)
	// Each has the offsets 0 and 1, and one chunk.
	inChunk := func(inner *slots) *slots {
		return arrayOf("vortex.chunked", "", []any{arrayOf("vortex.sequence", proto(zero, proto(nil, nil, nil, 1)), nil), inner})
	}
	formattest.Refuses(t, map[string]formattest.Hostile{
		"footer":  {Zeros: 3 << 30, Tail: trailerOf(&slots{&slots{0, 2 << 30}}), Want: "its footer takes 2.0 GiB, which is over the limit of 256.0 MiB"},
		"segment": {Zeros: 3 << 30, Tail: sketch{dtype: longType, rows: 1, hole: 3 << 30}.bytes(), Want: "a segment takes 3.0 GiB, which is over the limit of 1.5 GiB"},
		"rows":    {Data: sketch{dtype: longType, rows: 1 << 39}.bytes(), Want: "rows, which is over the limit of 68719476736"},
		"columns": {
			Data: sketch{dtype: typeOf(structKind, times(source.MaxColumns+1, ""), times(source.MaxColumns+1, longType))}.bytes(),
			Want: source.ErrTooManyColumns.Error(), Allowed: 48 << 20,
		},
		"nesting": {Data: sketch{dtype: nest(source.MaxNesting+1, longType, structAround)}.bytes(), Want: source.ErrNestedTooDeep.Error()},
		"one name for all columns": {
			Data: sketch{dtype: typeOf(structKind, times(5000, strings.Repeat("n", 200_000)), times(5000, longType))}.bytes(), Want: tooManyParts,
		},
		"types that double": {
			Data: sketch{dtype: nest(60, longType, func(inner *slots) *slots { return typeOf(mapKind, inner, inner) })}.bytes(), Want: tooManyParts,
		},
		"layouts that double": {
			Data: sketch{dtype: longType, layout: &slots{1, 1, nil, []any{flatOf(1), nest(60, flatOf(0), func(inner *slots) *slots { return &slots{1, 0, nil, times(2, inner)} })}}}.bytes(),
			Want: tooManyParts,
		},
		"chunks in chunks": {Data: longs(nest(deepest, constantAt(0), inChunk), zero), Want: "nested deeper than the limit of 400 levels"},
		"dictionary": {
			Data: longs(arrayOf("vortex.dict", proto(1<<30), []any{constantAt(0), constantAt(0)}), zero), Want: "has 1073741824 values, which is over the limit of 268435456",
		},
		"Zstandard frame": {
			Data: longs(arrayOf("vortex.zstd", proto(0, proto(1<<35, 1)), nil, 0), "\x28\xb5\x2f\xfd\x00\x00\x01\x00\x00"), Want: "takes 32.0 GiB, which is over the limit of 1.5 GiB",
		},
		"size of a Zstandard frame": {
			Data: longs(arrayOf("vortex.zstd", proto(0, proto(1<<30, 1)), nil, 0), "\x28\xb5\x2f\xfd\x00\x00\x01\x00\x00"), Want: "a Zstandard frame is shorter than stated",
		},
		"Pco page": {
			Data: longs(arrayOf("vortex.pco", proto("\x04", proto(proto(1<<30))), nil, 0, 0), "\x00\x00\x00\x00"), Want: "has 1073741824 numbers, which is over the limit of 16777216",
		},
		"lengths of FSST strings": {
			Data: sketch{
				dtype: typeOf(utf8Kind), rows: 1, buffers: []string{"", vast, zero},
				array: arrayOf("vortex.fsst", proto(int(u32), int(u32)), []any{constantAt(1), constantAt(2)}, 0, 0, 0),
			}.bytes(),
			Want: misspelled,
		},
		"a constant of NULL structs": {
			Data: sketch{
				dtype: typeOf(listKind, wideStruct), rows: 1, array: constantAt(0),
				buffers: []string{proto(append(times(listValue-1, nil), strings.Repeat(proto(proto(0)), 200_000))...)},
			}.bytes(),
			Want: tooManyParts, Allowed: 160 << 20,
		},
	}, New(), folder.New())
}

func TestTheDeepestTypeIsRead(t *testing.T) {
	value := zero
	for range source.MaxNesting {
		value = proto(append(times(listValue-1, nil), proto(value))...)
	}
	data := sketch{dtype: nest(source.MaxNesting, longType, structAround), rows: 1, array: constantAt(0), buffers: []string{value}}.bytes()
	newLab(t, explore.Options{}, alone(data)).want("SELECT a"+strings.Repeat(".a", source.MaxNesting-1)+" FROM t", "0")
}

func TestTheLayoutOfAColumnIsNoLargerInAWideFile(t *testing.T) {
	const columns = 20_000
	f := openAs(t, New(), sketch{dtype: typeOf(structKind, times(columns, ""), times(columns, longType)), rows: 1}.bytes())
	size := testenv.Allocated(func() {
		for _, field := range f.Schema()[:1000] {
			f.File.(*file).layoutOf(source.Path{field.Name})
		}
	})
	if size > 4<<20 {
		t.Errorf("1000 layouts took %d bytes", size)
	}
}

func TestAZoneForEachOfManyRowsIsNotUsed(t *testing.T) {
	const ofOneRow, nullCounts = "\x01\x00\x00\x00", "\x40"
	counts := proto(append(times(listValue-1, nil), proto(zero))...)
	for rows, want := range map[int]int{4: 4, mostZones + 1: 0} {
		zoned := &slots{2, rows, ofOneRow + nullCounts, []any{flatOf(rows), flatOf(rows)}}
		f := openAs(t, New(), sketch{dtype: longType, layout: zoned, array: constantAt(0), buffers: []string{counts}}.bytes())
		if zones, err := f.Zones(t.Context(), f.Reader, 0, source.Path{loneColumn}); len(zones) != want || err != nil {
			t.Errorf("%d rows have %d zones, %v", rows, len(zones), err)
		}
	}
}
