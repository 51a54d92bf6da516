// Command dist writes the release archives, their checksums and the static site to dist/.
// Run it from the project's folder, after the page has been built.
package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"lakeglass/internal/site"
)

const distFolder = "dist"

func main() {
	log.SetFlags(0)
	if err := dist(); err != nil {
		log.Fatal("dist: ", err)
	}
}

func dist() error {
	page, err := site.Load(os.DirFS("assets"))
	if err != nil {
		return fmt.Errorf("build the page first: %w", err)
	}
	if err := os.RemoveAll(distFolder); err != nil {
		return err
	}
	if err := page.WriteStatic(filepath.Join(distFolder, "site")); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, system := range []string{"darwin", "linux", "windows"} {
		for _, processor := range []string{"amd64", "arm64"} {
			name, archive, err := release(system, processor)
			if err != nil {
				return fmt.Errorf("%s/%s: %w", system, processor, err)
			}
			if err := os.WriteFile(filepath.Join(distFolder, name), archive, 0o666); err != nil {
				return err
			}
			fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
			fmt.Println(filepath.Join(distFolder, name))
		}
	}
	return os.WriteFile(filepath.Join(distFolder, "SHA256SUMS"), checksums.Bytes(), 0o666)
}

// release compiles the binary for one platform and packs it the way that platform expects.
func release(system, processor string) (name string, archive []byte, err error) {
	binary, extension, pack := "lakeglass", ".tar.gz", packTar
	if system == "windows" {
		binary, extension, pack = "lakeglass.exe", ".zip", packZip
	}
	scratch, err := os.MkdirTemp("", "lakeglass-dist-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(scratch)
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(scratch, binary), "./cmd/lakeglass")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return "", nil, err
	}
	program, err := os.ReadFile(filepath.Join(scratch, binary))
	if err != nil {
		return "", nil, err
	}
	archive, err = pack(binary, program)
	return "lakeglass-" + system + "-" + processor + extension, archive, err
}
