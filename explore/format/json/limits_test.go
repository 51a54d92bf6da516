package json

import (
	"fmt"
	"strings"
	"testing"

	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/table/folder"
)

// object has so many keys, which start alike and have one value.
func object(keys int, prefix, value string) string {
	members := make([]string, keys)
	for i := range members {
		members[i] = fmt.Sprintf(`"%s%d":%s`, prefix, i, value)
	}
	return "{" + strings.Join(members, ",") + "}\n"
}

func TestHostileFilesAreRefusedEarly(t *testing.T) {
	var longKeys []byte
	for i := range 170 {
		longKeys = append(longKeys, object(1, fmt.Sprint(i, strings.Repeat("k", 100_000)), "1")...)
	}
	formattest.Refuses(t, map[string]formattest.Hostile{
		"columns": {Data: []byte(object(mostColumns+1, "k", "1")), Want: "more distinct keys than the limit of 10000 columns"},
		"fields":  {Data: []byte(object(101, "k", object(mostMembers, "", "1"))), Want: source.ErrTooManyColumns.Error(), Allowed: 128 << 20},
		"keys":    {Data: longKeys, Want: "which is over the limit of 16.0 MiB", Allowed: 16 * mostKeyBytes},
		"nesting": {Data: []byte(`{"a":` + strings.Repeat("[", 1<<20)), Want: "line 1 is nested deeper than the limit of 100 levels"},
	}, New(), folder.New())
}

// Reading on to the end of the file would take many minutes.
func TestAnEndlessRecordEndsTheSurvey(t *testing.T) {
	sizes := textfile.DefaultSizes()
	sizes.Record = 2 << 20
	formattest.Refuses(t, map[string]formattest.Hostile{"a string": {
		Data: []byte("{\"a\":1}\n{\"a\":\"" + strings.Repeat("x", 1000)), Zeros: 1 << 40, Want: "line 2 starts a record that is over the limit of 2.0 MiB",
	}}, textfile.NewSized(syntax{}, sizes), folder.New())
}

func TestALongKeyIsNotRepeatedForEachMember(t *testing.T) {
	data := []byte(object(1, strings.Repeat("k", 200_000), object(mostMembers, "", `[1,"a"]`)))
	var err error
	if size := testenv.Allocated(func() { _, err = New().Open(t.Context(), testenv.Reader(data)) }); err != nil || size > 24<<20 {
		t.Errorf("allocated %d bytes: %v", size, err)
	}
}
