package toolchain

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"lakeglass/internal/atomicfile"
)

// compressModule reads words with single unaligned loads only on the processors in a build
// constraint. WebAssembly has such loads but is not on that list, and adding it nearly halves
// the time of Zstandard decoding. An overlay cannot reach into the module cache, so the engine
// is built against a patched copy.
const compressModule = "github.com/klauspost/compress"

const cacheFolder = ".cache/wasm"

// patchedModFile returns the path of a twin of go.mod that points to the patched copy.
func patchedModFile() (string, error) {
	goMod, err := ask("env", "GOMOD")
	if err != nil {
		return "", err
	}
	root := filepath.Dir(goMod)
	download, err := ask("mod", "download", "-json", compressModule)
	if err != nil {
		return "", err
	}
	var module struct{ Dir, Version string }
	if err := json.Unmarshal([]byte(download), &module); err != nil {
		return "", err
	}
	// The path is relative because the engine's build information records it.
	patched := "./" + cacheFolder + "/compress-" + module.Version
	if err := copyOnce(os.DirFS(module.Dir), filepath.Join(root, patched)); err != nil {
		return "", fmt.Errorf("patch %s: %w", compressModule, err)
	}

	requirements, modErr := os.ReadFile(goMod)
	sums, sumErr := os.ReadFile(filepath.Join(root, "go.sum"))
	if err := errors.Join(modErr, sumErr); err != nil {
		return "", err
	}
	twin := filepath.Join(root, cacheFolder, "engine")
	return twin + ".mod", errors.Join(
		atomicfile.WriteBytes(twin+".mod", fmt.Appendf(requirements, "\nreplace %s => %s\n", compressModule, patched)),
		atomicfile.WriteBytes(twin+".sum", sums))
}

// copyOnce makes the folder appear whole, even when several builds race to make it.
func copyOnce(module fs.FS, folder string) error {
	exists := func() bool {
		_, err := os.Stat(folder)
		return err == nil
	}
	if exists() {
		return nil
	}
	draft := fmt.Sprint(folder, ".", os.Getpid())
	defer os.RemoveAll(draft)
	if err := errors.Join(copySource(module, draft), allowUnalignedLoads(draft)); err != nil {
		return err
	}
	if err := os.Rename(draft, folder); err != nil && !exists() {
		return err
	}
	return nil
}

// copySource leaves out the test data, which is most of the module.
func copySource(module fs.FS, folder string) error {
	return fs.WalkDir(module, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(folder, path), 0o777)
		case path != "go.mod" && !strings.HasSuffix(path, ".go"):
			return nil
		}
		content, err := fs.ReadFile(module, path)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(folder, path), content, 0o666)
	})
}

func allowUnalignedLoads(folder string) error {
	for _, name := range []string{"unsafe_enabled.go", "unsafe_disabled.go"} {
		path := filepath.Join(folder, "internal", "le", name)
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		before, after, found := bytes.Cut(source, []byte("(amd64 || "))
		if !found {
			return fmt.Errorf("%s no longer has the expected build constraint", name)
		}
		if err := os.WriteFile(path, fmt.Appendf(nil, "%s(wasm || amd64 || %s", before, after), 0o666); err != nil {
			return err
		}
	}
	return nil
}
