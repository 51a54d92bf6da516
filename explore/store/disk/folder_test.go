package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
)

var (
	// Each file holds its own name.
	names    = []string{"t/a", "t/log/0", "t/log/1", "t/log/side/2", "t/day=1 00%3A00/b", "t/inner/a", "t2/a"}
	modified = time.Date(2026, time.January, 2, 3, 4, 5, 0, time.UTC)
)

func writeFiles(t *testing.T) (base string) {
	t.Helper()
	base = filepath.ToSlash(t.TempDir())
	for _, name := range names {
		path := filepath.Join(base, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(name), 0o644), os.Chtimes(path, modified, modified))
		if err != nil {
			t.Fatal(err)
		}
	}
	return base
}

func openFolder(t *testing.T, s source.FolderStore, location string) source.Folder {
	t.Helper()
	folder, err := s.Folder(t.Context(), location)
	if folder == nil || err != nil {
		t.Fatalf("%s is no folder: %v", location, err)
	}
	return folder
}

// content gives the file's bytes, or the cause on which Size and Read agree.
func content(t *testing.T, s source.Store, object source.Object) string {
	t.Helper()
	size, sizeErr := s.Size(t.Context(), object)
	data := make([]byte, max(size, 1))
	err := <-s.Read(t.Context(), object, 0, data)
	if err == nil && sizeErr == nil {
		return string(data)
	}
	if err == nil || sizeErr == nil || err.Error() != sizeErr.Error() {
		t.Fatalf("%s: Size gives %v, and Read %v", object.Name, sizeErr, err)
	}
	return err.Error()
}

func TestFolderContract(t *testing.T) {
	base := writeFiles(t)
	inMemory := &testenv.Store{Files: map[string][]byte{}, Times: map[string]time.Time{base + "/t/log/1": modified}}
	for _, name := range names {
		inMemory.Files[base+"/"+name] = []byte(name)
	}
	for label, s := range map[string]source.FolderStore{"disk": store{}, "confined": store{confined: true}, "memory": inMemory} {
		t.Run(label, func(t *testing.T) { checkFolder(t, s, base) })
	}
	if got, want := inMemory.TakeRead(), []string{base + "/t/a", base + "/t/day=1 00%3A00/b"}; !slices.Equal(got, want) || inMemory.TakeRead() != nil {
		t.Errorf("the files read are %q, want %q, once", got, want)
	}
}

func checkFolder(t *testing.T, s source.FolderStore, base string) {
	ctx := t.Context()
	for _, location := range []string{"/t/a", "/none", "/t/*"} {
		if folder, err := s.Folder(ctx, base+location); folder != nil || err != nil {
			t.Errorf("%s is taken for a folder: %v", location, err)
		}
	}
	folder := openFolder(t, s, base+"/t")
	for path, want := range map[string][]string{"": {"a"}, "log": {"0", "1"}, "log/side": {"2"}} {
		got, err := folder.List(ctx, path)
		if slices.Sort(got); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q lists %q, want %q: %v", path, got, want, err)
		}
	}
	if got, err := folder.Modified(ctx, "log/1"); err != nil || !got.Equal(modified) || folder.Name() != "t" {
		t.Errorf("%s/log/1 was modified at %v: %v", folder.Name(), got, err)
	}
	for _, path := range []string{"a", "day=1 00%3A00/b"} {
		if got := content(t, s, folder.Object(path, "any")); got != "t/"+path {
			t.Errorf("%s holds %q", path, got)
		}
	}
	if err := <-s.Read(ctx, folder.Object("a", ""), 2, make([]byte, 2)); err == nil {
		t.Error("a read past the end succeeds")
	}

	_, noFolder := folder.List(ctx, "none")
	_, notFolder := folder.List(ctx, "a")
	_, noTime := folder.Modified(ctx, "none")
	_, noSize := s.Size(ctx, folder.Object("none", ""))
	for i, err := range []error{noFolder, notFolder, noTime, noSize, <-s.Read(ctx, folder.Object("none/a", ""), 0, make([]byte, 1))} {
		if !errors.Is(err, fs.ErrNotExist) || err.Error() != "no such file or folder" {
			t.Errorf("missing thing %d: %v", i, err)
		}
	}

	listing, err := s.List(ctx, base+"/t/a")
	if err != nil {
		t.Fatal(err)
	}
	for object, own := range map[source.Object]bool{
		folder.Object("a", "1"):                           true,
		folder.Object(base+"/t2/a", "1"):                  true,
		openFolder(t, s, base+"/t2").Object("a", ""):      false,
		openFolder(t, s, base+"/t/inner").Object("a", ""): false,
		openFolder(t, s, base).Object("t/a", ""):          false,
		listing.Entries[0].Object:                         false,
	} {
		if strings.HasPrefix(object.ID(), folder.Object("", "").Prefix()) != own {
			t.Errorf("%q counts as the folder's own: %t", object.ID(), !own)
		}
	}
	if folder.Object("a", "1").ID() == folder.Object("a", "2").ID() {
		t.Error("the id ignores the version")
	}
}

func TestPathsThatALogNames(t *testing.T) {
	base := writeFiles(t)
	const outside, same = "outside the table's folder", ""
	type outcome struct{ free, confined string }
	cases := map[string]outcome{
		"log/../a":                          {"t/a", same},
		"../t/a":                            {"t/a", same},
		base + "/t/a":                       {"t/a", same},
		"file:" + base + "/t/a":             {"t/a", same},
		"../t2/a":                           {"t2/a", outside},
		"../t2/none":                        {"no such file", outside},
		base + "/t2/a":                      {"t2/a", outside},
		base + "/t/../t2/a":                 {"t2/a", outside},
		"file://" + base + "/t2/a":          {"t2/a", outside},
		"FILE://localhost" + base + "/t2/a": {"t2/a", outside},
		"file://elsewhere" + base + "/t/a":  {"on another machine", same},
		"file://":                           {"on another machine", same},
		"s3a://bucket/t/a":                  {`scheme "s3a"`, same},
		"dbfs:/mnt/t/a":                     {`scheme "dbfs"`, same},
	}
	link := func(target, name string) error { return os.Symlink(target, filepath.Join(base, "t", name)) }
	if errors.Join(link("a", "near"), link(base+"/t/a", "absolute"), link("../t2", "out")) == nil {
		cases["near"], cases["absolute"], cases["out/a"] = outcome{"t/a", same}, outcome{"t/a", same}, outcome{"t2/a", outside}
		if got, _ := openFolder(t, store{}, base+"/t").List(t.Context(), ""); len(got) != 3 || slices.Contains(got, "out") {
			t.Errorf("links to files count as files, and no others: %q", got)
		}
	}
	for path, want := range cases {
		if want.confined == same {
			want.confined = want.free
		}
		for s, want := range map[store]string{{}: want.free, {confined: true}: want.confined} {
			if got := content(t, s, openFolder(t, s, base+"/t").Object(path, "")); !strings.Contains(got, want) {
				t.Errorf("%s, confined %t: got %q, want %q", path, s.confined, got, want)
			}
		}
	}
	if folder := openFolder(t, store{}, base+"/t"); folder.Object("file:"+base+"/t/a", "") != folder.Object("a", "") {
		t.Error("one file has two objects")
	}
}

func TestListedFileThatIsGone(t *testing.T) {
	path := writeFiles(t) + "/t/a"
	listing, err := store{}.List(t.Context(), path)
	if err := errors.Join(err, os.Remove(path)); err != nil {
		t.Fatal(err)
	}
	err = <-store{}.Read(t.Context(), listing.Entries[0].Object, 0, make([]byte, 1))
	if !errors.Is(err, fs.ErrNotExist) || err.Error() != "the file was moved or deleted after it was opened" {
		t.Errorf("got %v", err)
	}
}
