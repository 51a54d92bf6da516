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

	"lakeglass/internal/site"
	"lakeglass/web"
)

const distFolder = "dist"

var siteOnly = flag.String("site", "", "write only the static site, to this folder")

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
	if *siteOnly != "" {
		return writeSite(page, *siteOnly)
	}
	if err := os.RemoveAll(distFolder); err != nil {
		return err
	}
	if err := writeSite(page, filepath.Join(distFolder, "site")); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, system := range []string{"darwin", "linux", "windows"} {
		for _, processor := range []string{"amd64", "arm64"} {
			name, archive, err := release(system, processor)
			if err != nil {
				return fmt.Errorf("%s/%s: %w", system, processor, err)
			}
			if err := writeFile(filepath.Join(distFolder, name), archive); err != nil {
				return err
			}
			fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
			fmt.Println(filepath.Join(distFolder, name))
		}
	}
	return writeFile(filepath.Join(distFolder, "SHA256SUMS"), checksums.Bytes())
}

// writeSite uses relative links, so that any folder of any host can publish the site.
// The .br and .gz files are for hosts that serve precompressed twins.
func writeSite(page site.Site, folder string) error {
	shell, err := page.Shell("", web.Assets{CSP: site.Policy})
	if err != nil {
		return err
	}
	files := map[string]*site.Body{"index.html": site.BodyOf(shell)}
	for _, file := range page {
		files[file.Path()] = file.Content
		if file.Brotli != nil {
			files[file.Path()+".br"], files[file.Path()+".gz"] = file.Brotli, file.Gzip
		}
	}
	for path, body := range files {
		content, err := body.Bytes()
		if err == nil {
			err = writeFile(filepath.Join(folder, path), content)
		}
		if err != nil {
			return err
		}
	}
	return nil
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

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}
