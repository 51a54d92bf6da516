package site

import (
	"encoding/json"
	"fmt"

	"lakeglass/web"
)

// These lie beside the page, under names that never change. A service worker
// may answer only for its own folder, unless the host sends a special header.
const (
	ServiceWorker = "service-worker.js"
	Manifest      = "manifest.webmanifest"
)

// Companions returns the files that make the page installable and usable offline, by their names.
// With served, the page has a server, which its offline copy does without.
func (s Site) Companions(prefix string, served bool) (map[string][]byte, error) {
	worker, err := s.serviceWorker(prefix, served)
	if err != nil {
		return nil, err
	}
	manifest, err := s.manifest(prefix)
	return map[string][]byte{ServiceWorker: worker, Manifest: manifest}, err
}

// serviceWorker holds the page's HTML and names every file, so browsers see a new worker for each build,
// and never keep one build's page with another's files. assets/src/offline/worker.ts reads the constant.
func (s Site) serviceWorker(prefix string, served bool) ([]byte, error) {
	shell, err := s.Shell(prefix, web.Assets{CSP: Policy, ServerAway: served})
	if err != nil {
		return nil, err
	}
	var code []byte
	files := []string{}
	for _, file := range s {
		if file.Name != OfflineWorker {
			files = append(files, prefix+file.Path())
		} else if code, err = file.Content.Bytes(); err != nil {
			return nil, err
		}
	}
	build, err := json.Marshal(map[string]any{"page": string(shell), "folder": prefix + assetFolder, "files": files})
	return fmt.Appendf(nil, "const build = %s;\n%s", build, code), err
}

func (s Site) manifest(prefix string) ([]byte, error) {
	icon := func(name, sizes, kind string) map[string]string {
		return map[string]string{"src": s.link(prefix, name), "sizes": sizes, "type": kind}
	}
	return json.Marshal(map[string]any{
		"name":             "Lakeglass",
		"description":      "See what is in your table, and what changed.",
		"start_url":        "./",
		"scope":            "./",
		"display":          "standalone",
		"background_color": "#f6f8f9",
		"theme_color":      "#0b7285",
		"icons": []map[string]string{
			icon(SmallIcon, "192x192", "image/png"),
			icon(LargeIcon, "512x512", "image/png"),
		},
	})
}
