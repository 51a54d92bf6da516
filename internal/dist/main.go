// Command dist writes the release archives, their checksums and the static site to dist/.
// Run it from the project's folder, after the page has been built.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"lakeglass/internal/site"
)

var (
	folder   = flag.String("to", "dist", "the folder to write to")
	prebuilt = flag.String("pack", "", "pack only this binary, built for this machine, and compile nothing")
)

type platform struct{ system, processor string }

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := dist(); err != nil {
		log.Fatal("dist: ", err)
	}
}

func dist() error {
	page, err := site.Load(os.DirFS("assets"))
	if err != nil {
		return fmt.Errorf("build the page first: %w", err)
	}
	if err := os.RemoveAll(filepath.Join(*folder, "site")); err != nil {
		return err
	}
	if err := page.WriteStatic(filepath.Join(*folder, "site")); err != nil {
		return err
	}
	platforms, obtain := []platform{
		{"darwin", "amd64"}, {"darwin", "arm64"}, {"linux", "amd64"}, {"linux", "arm64"}, {"windows", "amd64"}, {"windows", "arm64"},
	}, compile
	if *prebuilt != "" {
		platforms = []platform{{runtime.GOOS, runtime.GOARCH}}
		obtain = func(platform) ([]byte, error) { return os.ReadFile(*prebuilt) }
	}
	var checksums bytes.Buffer
	for _, target := range platforms {
		program, err := obtain(target)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", target.system, target.processor, err)
		}
		name, archive, err := pack(target, program)
		if err == nil {
			err = os.WriteFile(filepath.Join(*folder, name), archive, 0o666)
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(*folder, name))
	}
	return os.WriteFile(filepath.Join(*folder, "SHA256SUMS"), checksums.Bytes(), 0o666)
}

func compile(target platform) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "lakeglass-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "lakeglass")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/lakeglass")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+target.system, "GOARCH="+target.processor)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}
