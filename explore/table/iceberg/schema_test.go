package iceberg_test

import "testing"

type point struct {
	X int32 `parquet:"x,id(5)"`
}

type withPoint struct {
	ID    int64  `parquet:"id,id(1)"`
	Point *point `parquet:"p,optional,id(4)"`
}

func defaulted(f object, value any) object {
	f["initial-default"] = value
	return f
}

func structOf(fields ...object) object { return object{"type": "struct", "fields": fields} }

// The rows follow the table under "Default values" in the specification.
func TestNestedDefaults(t *testing.T) {
	b := newBuilt(t)
	b.commit("append", file(b, 0, -1, withPoint{1, &point{3}}, withPoint{2, nil}), file(b, 0, -1, idKey{3}))
	members := structOf(defaulted(field(5, "x", "long"), 0), defaulted(field(6, "y", "int"), 7))
	b.evolve(field(1, "id", "long"), field(4, "point", members))
	table := b.open()
	table.Expect(t, "SELECT id, point FROM t", `1 | {"x":3,"y":7}`, "2 | NULL", "3 | NULL")
	table.Expect(t, "SELECT id, point.y FROM t", "1 | 7", "2 | NULL", "3 | NULL")
	table.CheckShortcuts(t, table.Ask(t, "SELECT * FROM t"))

	b.evolve(field(1, "id", "long"), defaulted(field(4, "point", members), object{}),
		defaulted(field(7, "l", object{"type": "list", "element": "date"}), []string{"2017-11-16"}),
		defaulted(field(9, "m", object{"type": "map", "key": "string", "value": "timestamptz_ns"}),
			object{"keys": []string{"a"}, "values": []string{"2017-11-16T22:31:08.123456789+00:00"}}))
	table = b.open()
	table.Expect(t, "SELECT id, point, point.y FROM t", `1 | {"x":3,"y":7} | 7`, "2 | NULL | NULL", `3 | {"x":0,"y":7} | 7`)
	table.Expect(t, "SELECT l, m FROM t WHERE id = 1", `["2017-11-16"] | {"a":"2017-11-16T22:31:08.123456789Z"}`)
}

type narrow struct {
	ID    int32   `parquet:"id,id(1)"`
	Ratio float32 `parquet:"ratio,id(4)"`
	Day   int32   `parquet:"day,date,id(5)"`
}

func TestPromotedAndRenamedColumns(t *testing.T) {
	b := newBuilt(t)
	b.commit("append", file(b, 0, 5, narrow{-1, 0.5, 1}))
	b.evolve(field(4, "id", "double"), field(1, "ratio", "long"), field(2, "part", "long"), field(5, "day", "timestamp"), field(6, "later", "unknown"))
	table := b.open()
	table.Expect(t, "SELECT * FROM t WHERE part = 5", "0.5 | -1 | 5 | 1970-01-02T00:00:00 | NULL")
	table.CheckShortcuts(t, table.Ask(t, "SELECT id, ratio, part, day FROM t"))
}

func TestAnUnknownTypeIsNamedAndAnUnknownTransformIgnored(t *testing.T) {
	b := newBuilt(t)
	b.commit("append", b.data(1, 1))
	b.metadata["partition-specs"].([]object)[1]["fields"] = []object{{"source-id": 1, "transform": "zorder"}}
	b.open().Expect(t, "SELECT id FROM t WHERE id = 1", "1")
	b.evolve(field(1, "id", "quaternion"))
	expectError(t, b.open(), "SELECT * FROM t", `column "id"`, `"quaternion" is unknown`)
}
