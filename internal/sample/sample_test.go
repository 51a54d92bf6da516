package sample

import (
	"bytes"
	"errors"
	"testing"
)

func TestSampleIsSmallAndTheSameEveryTime(t *testing.T) {
	first, err := Files()
	second, again := Files()
	if err := errors.Join(err, again); err != nil {
		t.Fatal(err)
	}
	size := 0
	for path, file := range first {
		if size += len(file.Data); second[path] == nil || !bytes.Equal(file.Data, second[path].Data) {
			t.Errorf("%s differs between two runs", path)
		}
	}
	if len(first) != len(second) || size > 2e6 {
		t.Errorf("%d files of %d bytes, then %d files", len(first), size, len(second))
	}
}
