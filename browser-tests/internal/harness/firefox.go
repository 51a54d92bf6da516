package harness

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-rod/rod/lib/cdp"
)

// Firefox is a headless Firefox with an empty profile, driven by WebDriver BiDi. Calls must not overlap.
type Firefox struct {
	// OnEvent gets the events that arrive during a call.
	OnEvent func(method string, parameters json.RawMessage)
	process *exec.Cmd
	socket  *cdp.WebSocket
	calls   int
}

// ErrNoFirefox says that neither LAKEGLASS_FIREFOX nor PATH has one.
var ErrNoFirefox = errors.New("found no Firefox; put it on PATH or set LAKEGLASS_FIREFOX")

// switchedOff are the preferences behind Firefox's own traffic.
const switchedOff = `app.normandy.enabled app.shield.optoutstudies.enabled app.update.auto browser.newtabpage.enabled
	browser.region.update.enabled browser.safebrowsing.downloads.enabled browser.safebrowsing.malware.enabled
	browser.safebrowsing.phishing.enabled browser.search.update browser.topsites.contile.enabled
	datareporting.healthreport.uploadEnabled datareporting.policy.dataSubmissionEnabled datareporting.usage.uploadEnabled
	dom.push.connection.enabled extensions.getAddons.cache.enabled extensions.systemAddon.update.enabled extensions.update.enabled
	media.gmp-manager.updateEnabled network.captive-portal-service.enabled network.connectivity-service.enabled
	network.proxy.failover_direct network.proxy.allow_bypass toolkit.telemetry.enabled toolkit.telemetry.unified`

func preferences(proxy *url.URL) []byte {
	var text []byte
	set := func(name string, value any) { text = fmt.Appendf(text, "user_pref(%q, %#v);\n", name, value) }
	for name := range strings.FieldsSeq(switchedOff) {
		set(name, false)
	}
	const manualProxy, noDNSOverHTTPS = 1, 5
	set("network.trr.mode", noDNSOverHTTPS)
	set("network.dns.disablePrefetch", true)
	set("services.settings.server", "data:,#remote-settings-dummy/v1")
	set("network.proxy.type", manualProxy)
	set("network.proxy.allow_hijacking_localhost", true)
	for _, scheme := range []string{"http", "ssl"} {
		set("network.proxy."+scheme, proxy.Hostname())
		text = fmt.Appendf(text, "user_pref(\"network.proxy.%s_port\", %s);\n", scheme, proxy.Port())
	}
	return text
}

func findFirefox() (string, error) {
	for _, name := range []string{os.Getenv("LAKEGLASS_FIREFOX"), "firefox-esr", "firefox"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", ErrNoFirefox
}

var bidiAddress = regexp.MustCompile(`ws://127\.0\.0\.1:\d+`)

// LaunchFirefox keeps the profile in an empty folder, and sends all traffic to a proxy. The browser ends with the context.
func LaunchFirefox(ctx context.Context, profile string, proxy *url.URL) (*Firefox, error) {
	binary, err := findFirefox()
	if err == nil {
		err = os.WriteFile(filepath.Join(profile, "user.js"), preferences(proxy), 0o600)
	}
	if err != nil {
		return nil, err
	}
	f := &Firefox{process: exec.CommandContext(ctx, binary, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"), socket: &cdp.WebSocket{}}
	f.process.Env = append(os.Environ(), "HOME="+profile, "MOZ_CRASHREPORTER_DISABLE=1", "MOZ_REMOTE_SETTINGS_DEVTOOLS=1")
	output, err := f.process.StderrPipe()
	if err == nil {
		err = f.process.Start()
	}
	if err != nil {
		return nil, err
	}
	var address, printed string
	for lines := bufio.NewScanner(output); address == "" && lines.Scan(); {
		address, printed = bidiAddress.FindString(lines.Text()), printed+lines.Text()+"\n"
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	// rod's own key is not the 16 bytes that Firefox insists on.
	if err = f.socket.Connect(ctx, address+"/session", http.Header{"Sec-WebSocket-Key": {"bGFrZWdsYXNzLWhhcm5lcw=="}}); err != nil {
		return nil, fmt.Errorf("connect to %s: %w\n%s", binary, errors.Join(err, f.process.Process.Kill(), f.process.Wait()), printed)
	}
	if err := f.Call(nil, "session.new", map[string]any{"capabilities": struct{}{}}); err != nil {
		f.Stop()
		return nil, err
	}
	return f, nil
}

// Call sends a command and decodes its result, unless that is nil.
func (f *Firefox) Call(result any, method string, parameters any) error {
	f.calls++
	data, err := json.Marshal(map[string]any{"id": f.calls, "method": method, "params": parameters})
	if err == nil {
		err = f.socket.Send(data)
	}
	for err == nil {
		var message struct {
			Type, Method, Error, Message string
			Params, Result               json.RawMessage
		}
		if data, err = f.socket.Read(); err == nil {
			err = json.Unmarshal(data, &message)
		}
		switch {
		case err != nil:
		case message.Type == "error":
			err = errors.New(message.Error + ": " + message.Message)
		case message.Type == "success" && result == nil:
			return nil
		case message.Type == "success":
			return json.Unmarshal(message.Result, result)
		case f.OnEvent != nil:
			f.OnEvent(message.Method, message.Params)
		}
	}
	return fmt.Errorf("%s: %w", method, err)
}

// Stop ends the browser.
func (f *Firefox) Stop() {
	if f.Call(nil, "browser.close", struct{}{}) != nil {
		_ = f.process.Process.Kill()
	}
	_ = f.socket.Close()
	_ = f.process.Wait()
}
