package scratch

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
)

type countedFile struct {
	File
	writes int
}

func (f *countedFile) WriteAt(data []byte, offset int64) (int, error) {
	f.writes++
	return f.File.WriteAt(data, offset)
}

func TestBufferedReadsBackWhatWasWrittenInFewWrites(t *testing.T) {
	plain, err := Folder(t.TempDir()).Create(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	counted := &countedFile{File: plain}
	file, source := Buffered(counted), rand.NewChaCha8([32]byte{})
	defer file.Close()
	random := rand.New(source)
	var want []byte
	const writes = 2000
	for i := range writes {
		data, offset := make([]byte, 1+random.IntN(2000)), len(want)
		switch i % 500 {
		case 100:
			data = make([]byte, bufferBytes+1)
		case 200:
			offset -= len(data)
		}
		_, _ = source.Read(data)
		if n, err := file.WriteAt(data, int64(offset)); n != len(data) || err != nil {
			t.Fatalf("write %d: %d, %v", i, n, err)
		}
		want = append(want[:offset], data...)

		from, got := max(0, len(want)-random.IntN(20_000)), make([]byte, random.IntN(10_000))
		n, err := file.ReadAt(got, int64(from))
		if !bytes.Equal(got[:n], want[from:min(from+len(got), len(want))]) || errors.Is(err, io.EOF) != (n < len(got)) {
			t.Fatalf("after write %d, %d bytes at %d differ: %v", i, len(got), from, err)
		}
	}
	if counted.writes > writes/50 {
		t.Errorf("%d writes reached the file", counted.writes)
	}
}

// crampedFile takes no bytes past its room, and says nothing of it.
type crampedFile struct {
	File
	room int64
}

func (f *crampedFile) WriteAt(data []byte, offset int64) (int, error) {
	return f.File.WriteAt(data[:max(min(int64(len(data)), f.room-offset), 0)], offset)
}

func TestBufferedLosesNoWriteThatItAccepted(t *testing.T) {
	want := make([]byte, 3*bufferBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	for _, size := range []int{bufferBytes / 4, bufferBytes + bufferBytes/2} {
		for room := int64(0); room < 2*bufferBytes; room += bufferBytes / 3 {
			plain, err := Folder(t.TempDir()).Create(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			cramped := &crampedFile{plain, room}
			file, failures := Buffered(cramped), 0
			for at := 0; at < len(want); {
				if err := WriteFull(file, want[at:at+size], int64(at)); err == nil {
					at += size
				} else if failures, cramped.room = failures+1, int64(len(want)); failures > 1 || !errors.Is(err, errCut) {
					t.Fatal(err)
				}
			}
			got := make([]byte, len(want))
			if err := errors.Join(ReadFull(file, got, 0), file.Close()); err != nil || failures != 1 || !bytes.Equal(got, want) {
				t.Errorf("writes of %d with room for %d: %d failures, equal %v, %v", size, room, failures, bytes.Equal(got, want), err)
			}
		}
	}
}
