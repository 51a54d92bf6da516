package csv_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"

	"lakeglass/explore"
	"lakeglass/explore/format/csv"
	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/table/folder"
)

type options = map[string]string

// tiny makes a few kilobytes take the paths of a large file.
var tiny = textfile.Sizes{Head: 600, Chunk: 256, Stretch: 700, Record: 4096, Decompressed: 1 << 20}

// lab is a session in which some files are table t.
type lab struct {
	*explore.Session
	t   *testing.T
	err error
}

func openFiles(t *testing.T, settings explore.Options, sizes textfile.Sizes, chosen options, files map[string]string) *lab {
	t.Helper()
	dir := t.TempDir()
	location := dir
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		if len(files) == 1 {
			location = filepath.Join(dir, name)
		}
	}
	l := &lab{Session: explore.NewSession(settings, disk.New(), csv.NewSized(sizes), folder.New()), t: t}
	t.Cleanup(l.Close)
	_, l.err = l.OpenWith(t.Context(), "t", location, chosen)
	return l
}

func open(t *testing.T, content string, chosen options) *lab {
	t.Helper()
	return openFiles(t, explore.Options{Workers: 2}, textfile.DefaultSizes(), chosen, map[string]string{"t.csv": content})
}

// ask returns a line of names and types and a line for each row, or else the error; and the notices.
func (l *lab) ask(sql string) (answer, notices string) {
	if l.err != nil {
		return l.err.Error(), ""
	}
	result, err := l.Query(l.t.Context(), sql)
	if err != nil {
		return err.Error(), ""
	}
	defer result.Close()
	var heads []string
	for _, column := range result.Columns() {
		heads = append(heads, column.Name+" "+column.Type)
	}
	text := []byte(strings.Join(heads, "|"))
	for batch, err := range result.Batches(l.t.Context()) {
		if err != nil {
			return err.Error(), ""
		}
		for row := range batch.Len() {
			for column := range heads {
				if text = append(text, "\n|"[min(column, 1)]); batch.IsNull(row, column) {
					text = append(text, "∅"...)
				} else if text, err = batch.AppendText(text, row, column); err != nil {
					return err.Error(), ""
				}
			}
		}
	}
	return string(text), strings.Join(result.Notices(), "\n")
}

// expect wants no notices if notice is empty, and otherwise one that has it.
func (l *lab) expect(sql, want, notice string) {
	l.t.Helper()
	got, notices := l.ask(sql)
	if got != want {
		l.t.Errorf("%s:\ngot  %.600q\nwant %.600q", sql, got, want)
	}
	if !strings.Contains(notices, notice) || notice == "" && notices != "" {
		l.t.Errorf("%s: got the notices %q, want %q", sql, notices, notice)
	}
}

func (l *lab) expectFailure(part string) {
	l.t.Helper()
	if got, _ := l.ask("SELECT count(*) FROM t"); !strings.Contains(got, part) {
		l.t.Errorf("got %q, want an error with %q", got, part)
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func zstandard(text string) string {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<16))
	return string(w.EncodeAll([]byte(text), nil))
}

func encoded(e encoding.Encoding, text string) string {
	out, _ := e.NewEncoder().String(text)
	return out
}
