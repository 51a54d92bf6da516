package site

import (
	"os"
	"path/filepath"

	"lakeglass/web"
)

// WriteStatic writes the site with relative links, so that any folder of any host can publish it.
// The .br and .gz files are for hosts that serve precompressed twins.
func (s Site) WriteStatic(folder string) error {
	shell, err := s.Shell("", web.Assets{CSP: Policy})
	if err != nil {
		return err
	}
	companions, err := s.Companions("", false)
	if err != nil {
		return err
	}
	files := map[string]*Body{"index.html": BodyOf(shell)}
	for name, content := range companions {
		files[name] = BodyOf(content)
	}
	for _, file := range s {
		files[file.Path()] = file.Content
		if file.Brotli != nil {
			files[file.Path()+".br"], files[file.Path()+".gz"] = file.Brotli, file.Gzip
		}
	}
	for path, body := range files {
		if err := body.writeTo(filepath.Join(folder, path)); err != nil {
			return err
		}
	}
	return nil
}

func (b *Body) writeTo(path string) error {
	content, err := b.Bytes()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}
