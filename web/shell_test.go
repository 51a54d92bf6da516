package web_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/a-h/templ"

	"lakeglass/web"
)

func render(t *testing.T, component templ.Component) string {
	t.Helper()
	var html strings.Builder
	if err := component.Render(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

func TestMarkupNeedsNoInlineScriptOrStyle(t *testing.T) {
	inline := regexp.MustCompile(`<style|\sstyle=|\son[a-z]+=|<script[^>]*>[^<]`)
	for _, page := range []templ.Component{web.Shell(web.Assets{Script: "main.js"}), web.NotBuilt()} {
		if found := inline.FindString(render(t, page)); found != "" {
			t.Errorf("the page holds %q, which the CSP forbids", found)
		}
	}
}

func TestStaticSiteCarriesItsPolicyAndAsksForNoSources(t *testing.T) {
	const policy, sources = `http-equiv="Content-Security-Policy"`, "data-sources"
	static := render(t, web.Shell(web.Assets{CSP: "default-src 'none'"}))
	if !strings.Contains(static, policy) || strings.Contains(static, sources) {
		t.Errorf("the static page should have %s and no %s", policy, sources)
	}
	served := render(t, web.Shell(web.Assets{Sources: "sources"}))
	if strings.Contains(served, policy) || !strings.Contains(served, sources) {
		t.Errorf("the served page should have %s and no %s", sources, policy)
	}
}

func TestSharesAndGuestAreMarkedOnlyWhenSet(t *testing.T) {
	for mark, assets := range map[string]web.Assets{`data-shares="/shares"`: {Shares: "/shares"}, "data-guest": {Guest: true}} {
		if !strings.Contains(render(t, web.Shell(assets)), mark) {
			t.Errorf("the page lacks %s", mark)
		}
		if name, _, _ := strings.Cut(mark, "="); strings.Contains(render(t, web.Shell(web.Assets{})), name) {
			t.Errorf("the static page has %s", name)
		}
	}
}

func TestEveryIconInUseIsDrawn(t *testing.T) {
	html := render(t, web.Shell(web.Assets{}))
	uses := regexp.MustCompile(`href="#(icon-[a-z-]+)"`).FindAllStringSubmatch(html, -1)
	if len(uses) == 0 {
		t.Fatal("found no icons")
	}
	for _, use := range uses {
		if !strings.Contains(html, `id="`+use[1]+`"`) {
			t.Errorf("%s is not in the sprite", use[1])
		}
	}
}
