package site_test

import (
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"lakeglass/internal/site"
)

func TestStaticSiteCarriesItsPolicyAndLinksRelativelyToEveryFile(t *testing.T) {
	var page site.Site
	for _, name := range []string{site.Script, site.Styles, site.Worker, site.Engine, site.FullEngine, site.Sample, site.Icon, site.ViewsWorker, site.Views} {
		page = append(page, site.File{Name: name, Hash: site.Hash([]byte(name)), Content: site.BodyOf([]byte(name))})
	}
	folder := t.TempDir()
	if err := page.WriteStatic(folder); err != nil {
		t.Fatal(err)
	}
	index, err := os.ReadFile(filepath.Join(folder, "index.html"))
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(html.UnescapeString(string(index)), `http-equiv="Content-Security-Policy" content="`+site.Policy) {
		t.Error("index.html has no policy")
	}
	linked := map[string]bool{}
	for _, link := range regexp.MustCompile(`="(assets/[^"]+)"`).FindAllStringSubmatch(string(index), -1) {
		content, err := os.ReadFile(filepath.Join(folder, link[1]))
		if err != nil {
			t.Error(err)
		}
		linked[string(content)] = true
	}
	if len(linked) != len(page) {
		t.Errorf("index.html links to %v, want all %d files", linked, len(page))
	}
}
