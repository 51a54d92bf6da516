package browser_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// atRest waits for the next paint, and ends the transitions that a check or a picture would catch halfway.
const atRest = `async () => {
	await new Promise(requestAnimationFrame);
	for (const each of document.getAnimations()) if (Number.isFinite(each.effect.getComputedTiming().endTime)) each.finish();
	await new Promise(requestAnimationFrame);
}`

// An open dialog or menu is checked without the view behind it, and a grid or table by its first rows, which the rest repeat.
// Preloading would fetch the stylesheets again, for rules that are only experimental.
const runAxe = `async (runOnly) => {
	const context = document.querySelector(":popover-open:is([role=dialog], [role=menu]), dialog[open]")
		?? { exclude: ["[role=grid] [role=rowgroup] [role=row]:nth-child(n + 5)", "tbody > tr:nth-child(n + 7)"] };
	const { violations } = await axe.run(context, { preload: false, resultTypes: ["violations"], ...(runOnly && { runOnly }) });
	return violations.flatMap(({ id, nodes }) => nodes.filter(({ impact }) => impact === "serious" || impact === "critical")
		.slice(0, 4).map(({ target, failureSummary }) => id + " at " + target + ": " + failureSummary.replace(/\s+/g, " ")));
}`

// useTheme sets the system's theme, which the page follows.
func (b *tab) useTheme(theme string) {
	b.t.Helper()
	check(b.t, proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: theme}}}.Call(b.page))
	b.eval(nil, atRest)
}

// accessible fails the test for each serious or critical violation that axe-core finds in what is on show, dark and light.
func (b *tab) accessible(what string) {
	b.t.Helper()
	var loaded bool
	if b.eval(&loaded, `() => "axe" in window`); !loaded {
		source, err := os.ReadFile(filepath.Join("..", "node_modules", "axe-core", "axe.min.js"))
		check(b.t, err)
		_, err = proto.RuntimeEvaluate{Expression: string(source)}.Call(b.page)
		check(b.t, err)
	}
	// A theme changes only colours, so the other rules run once.
	for _, pass := range []struct {
		theme string
		rules []string
	}{{"dark", []string{"color-contrast", "link-in-text-block"}}, {"light", nil}} {
		b.useTheme(pass.theme)
		var violations []string
		b.eval(&violations, runAxe, pass.rules)
		for _, violation := range violations {
			b.t.Errorf("%s, %s: %s", what, pass.theme, violation)
		}
	}
}

// These are the views that the tour of the static site cannot reach.
func TestViewsOfAServerAreAccessible(t *testing.T) {
	own := serve(t, "--access-key", accessKey, "--profile", provide(t).profile)
	b := blankTab(t, proto.TargetCreateBrowserContext{})
	b.expectsRefusals.Store(true)
	visit := func(path, what string) {
		check(t, b.page.Navigate(own.URL+path))
		check(t, b.page.WaitLoad())
		b.accessible(what)
	}
	visit("", "signing in")
	b.signIn(own.URL)
	b.awaitTable(sharedLedger)
	b.accessible("a shared table")
	b.openGuestDialog()
	b.click(".guest-dialog button", "Create link")
	link := b.linkIn("Guest link")
	b.accessible("guest links")
	b.press(input.Escape)
	b.goTo("v=1&table=absent&more&folder=absent&end")
	b.find(".link-request", "absent")
	b.accessible("a link that lacks its file")
	visit("tables/"+sharedLedger+"/history", "the server's own history page")

	guest := openTab(t, link, proto.TargetCreateBrowserContext{})
	guest.awaitTable(sharedLedger)
	guest.accessible("a guest's page")
}
