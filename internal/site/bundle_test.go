package site

import (
	"bytes"
	"runtime"
	"testing"
	"testing/fstest"
)

func TestLoadLeavesTheBodiesInTheBundle(t *testing.T) {
	engine := bytes.Repeat([]byte("wasm"), 2<<20)
	var bundle bytes.Buffer
	err := Site{
		{Name: Engine, Hash: "01", Content: BodyOf(engine), Brotli: BodyOf([]byte("small"))},
		{Name: Icon, Hash: "02", Content: BodyOf(nil)},
	}.Encode(&bundle)
	if err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	loaded, err := Load(fstest.MapFS{BundlePath: {Data: bundle.Bytes()}})
	runtime.ReadMemStats(&after)
	if err != nil || len(loaded) != 2 {
		t.Fatalf("loaded %d files: %v", len(loaded), err)
	}
	if taken := after.TotalAlloc - before.TotalAlloc; taken > uint64(len(engine)/8) {
		t.Errorf("loading %d bytes allocated %d", len(engine), taken)
	}
	file := loaded[0]
	content, _ := file.Content.Bytes()
	small, _ := file.Brotli.Bytes()
	if file.Path() != "assets/01/engine.wasm" || !bytes.Equal(content, engine) || string(small) != "small" || file.Gzip != nil {
		t.Errorf("%s came back changed", file.Path())
	}
}
