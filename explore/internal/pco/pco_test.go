package pco

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// sample is a chunk that the pcodec library wrote; see testdata/generate.py.
type sample struct {
	Name                 string
	Width                int
	Kind                 Kind
	Header, Meta, SHA256 []byte
	Counts               []int
	Pages                [][]byte
}

func samples(t testing.TB) (all []sample) {
	files, _ := filepath.Glob("testdata/*.jsonl")
	if len(files) == 0 {
		t.Fatal("no samples")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var s sample
			if err := json.Unmarshal(line, &s); err != nil {
				t.Fatal(err)
			}
			s.Name = strings.TrimSuffix(filepath.Base(file), "jsonl") + s.Name
			all = append(all, s)
		}
	}
	return all
}

func (s sample) chunk(t testing.TB) *Chunk {
	c, err := NewChunk(s.Header, s.Meta, s.Width, s.Kind)
	if err != nil {
		t.Fatalf("%s: %v", s.Name, err)
	}
	return c
}

func TestDecodesWhatTheLibraryWrote(t *testing.T) {
	type coding struct {
		mode
		deltaKind
	}
	codings, versions := map[coding]bool{}, map[byte]bool{}
	for _, s := range samples(t) {
		c, digest := s.chunk(t), sha256.New()
		codings[coding{c.mode, c.delta.kind}], versions[s.Header[0]] = true, true
		for i, page := range s.Pages {
			numbers := make([]byte, s.Counts[i]*s.Width)
			if err := c.Page(numbers, page); err != nil {
				t.Errorf("%s, page %d: %v", s.Name, i, err)
			}
			digest.Write(numbers)
		}
		if !bytes.Equal(digest.Sum(nil), s.SHA256) {
			t.Errorf("%s: wrong numbers", s.Name)
		}
	}
	if len(codings) != 5*4 || len(versions) != 3 {
		t.Errorf("the samples have only the modes and delta codings %v, in versions %v", codings, versions)
	}
}

func TestRefusesTruncatedInput(t *testing.T) {
	for _, s := range samples(t) {
		for _, size := range []int{0, len(s.Meta) / 2, len(s.Meta) - 1} {
			if _, err := NewChunk(s.Header, s.Meta[:size], s.Width, s.Kind); err == nil {
				t.Errorf("%s: %d of %d bytes of metadata were accepted", s.Name, size, len(s.Meta))
			}
		}
		if page := s.Pages[0]; len(page) > 0 && s.chunk(t).Page(make([]byte, s.Counts[0]*s.Width), page[:len(page)-1]) == nil {
			t.Errorf("%s: a page without its last byte was accepted", s.Name)
		}
	}
}

func TestNamesWhatIsNotSupported(t *testing.T) {
	for want, input := range map[string][2][]byte{
		"version 5":      {{5, 0}, {0}},
		"mode 9":         {{4, 1}, {0x09}},
		"delta coding 7": {{4, 1}, {0x70}},
	} {
		if _, err := NewChunk(input[0], input[1], 4, Signed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}

// FuzzPage checks that an answer depends on nothing but the input, though decoders are reused.
func FuzzPage(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.Header, s.Meta, s.Pages[0], uint8(s.Width), uint8(s.Kind), uint16(s.Counts[0]))
	}
	f.Fuzz(func(t *testing.T, header, meta, page []byte, width, kind uint8, count uint16) {
		c, err := NewChunk(header, meta, int(width), Kind(kind%3))
		if err != nil {
			return
		}
		reused, fresh := make([]byte, int(count)*int(width)), make([]byte, int(count)*int(width))
		err = c.Page(reused, page)
		ok := (&decoder{reader: bitReader{data: page}}).decode(c, fresh)
		if ok != (err == nil) || ok && !bytes.Equal(reused, fresh) {
			t.Fatal("a reused decoder and a new one disagree")
		}
	})
}

func BenchmarkPage(b *testing.B) {
	for _, s := range samples(b) {
		if s.Counts[0] < 8192 {
			continue
		}
		b.Run(s.Name, func(b *testing.B) {
			c, numbers := s.chunk(b), make([]byte, s.Counts[0]*s.Width)
			b.SetBytes(int64(len(numbers)))
			for b.Loop() {
				if err := c.Page(numbers, s.Pages[0]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
