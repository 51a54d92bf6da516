package sample

import (
	"bytes"
	"errors"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func TestSampleIsAYearOfHoursAndTheSameEveryTime(t *testing.T) {
	var first, second bytes.Buffer
	if err := errors.Join(Write(&first), Write(&second)); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(first.Bytes(), second.Bytes()) {
		t.Error("two runs differ")
	}
	file, err := parquet.OpenFile(bytes.NewReader(first.Bytes()), int64(first.Len()))
	if err != nil {
		t.Fatal(err)
	}
	if file.NumRows() != 36*365*24 || len(file.RowGroups()) != 12 || first.Len() > 4e6 {
		t.Errorf("%d rows in %d row groups and %d bytes", file.NumRows(), len(file.RowGroups()), first.Len())
	}
}
