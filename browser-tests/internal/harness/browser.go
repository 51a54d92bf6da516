// Package harness runs the built binary and a real Chromium for the browser
// tests and the benchmark.
package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
)

// Browser is a headless Chromium with an empty profile.
type Browser struct {
	*rod.Browser
	process *launcher.Launcher
}

// Launch starts the browser named by LAKEGLASS_BROWSER, or else one from PATH,
// and installs one if there is none.
func Launch(ctx context.Context) (*Browser, error) { return launch(ctx, launcher.New()) }

// LaunchWithMouse starts a browser that tells the page that it can hover, which a headless one denies.
func LaunchWithMouse(ctx context.Context) (*Browser, error) {
	return launch(ctx, launcher.New().Set("blink-settings", "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"))
}

func launch(ctx context.Context, process *launcher.Launcher) (*Browser, error) {
	binary, err := findBrowser(ctx)
	if err != nil {
		return nil, err
	}
	process.Context(ctx).Bin(binary).
		NoSandbox(os.Geteuid() == 0). // Chromium will not start its sandbox as root.
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").
		Append("disable-features", "AutofillServerCommunication"). // It asks Google about every form.
		// Each window would load pages for an address bar that nobody sees, which takes a second.
		Append("disable-features", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "PreloadTopChromeWebUI")
	address, err := process.Launch()
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", binary, err)
	}
	browser := rod.New().Context(ctx).ControlURL(address).NoDefaultDevice()
	if err := browser.Connect(); err != nil {
		process.Kill()
		return nil, fmt.Errorf("connect to %s: %w", binary, err)
	}
	return &Browser{Browser: browser, process: process}, nil
}

// Stop ends the browser and removes its profile.
func (b *Browser) Stop() {
	if b.Close() != nil {
		b.process.Kill()
	}
	b.process.Cleanup()
}

func findBrowser(ctx context.Context) (string, error) {
	if name := os.Getenv("LAKEGLASS_BROWSER"); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("LAKEGLASS_BROWSER: %w", err)
		}
		return path, nil
	}
	if path, found := launcher.LookPath(); found {
		return path, nil
	}
	download := launcher.NewBrowser()
	download.Context = ctx
	path, err := download.Get()
	if err == nil {
		return path, nil
	}
	if os.Geteuid() == 0 {
		path, aptErr := installWithApt(ctx)
		if aptErr == nil {
			return path, nil
		}
		err = errors.Join(err, aptErr)
	}
	return "", fmt.Errorf("found no Chromium and could not install one; put it on PATH or set LAKEGLASS_BROWSER: %w", err)
}

func installWithApt(ctx context.Context) (string, error) {
	for _, arguments := range [][]string{{"update"}, {"install", "--yes", "--no-install-recommends", "chromium"}} {
		command := exec.CommandContext(ctx, "apt-get", arguments...)
		command.Env = append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")
		if output, err := command.CombinedOutput(); err != nil {
			return "", fmt.Errorf("apt-get %s: %w\n%s", arguments[0], err, output)
		}
	}
	return exec.LookPath("chromium")
}
