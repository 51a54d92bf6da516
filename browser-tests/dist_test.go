package browser_test

import (
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"lakeglass/browser-tests/internal/harness"
)

var distFolder = flag.String("dist", "", "the folder that the dist task wrote; without it, bin/lakeglass is packed")

func TestReleaseWorksOutsideTheCheckout(t *testing.T) {
	dist, platforms := release(t)
	sums, err := os.ReadFile(filepath.Join(dist, "SHA256SUMS"))
	check(t, err)
	var listed []string
	var program string
	for line := range strings.Lines(string(sums)) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		archive, err := os.ReadFile(filepath.Join(dist, name))
		check(t, err)
		equal(t, "the checksum of "+name, fmt.Sprintf("%x", sha256.Sum256(archive)), sum)
		unpacked := unpack(t, filepath.Join(dist, name))
		platform := platformOf(t, unpacked)
		contains(t, name, "lakeglass-"+platform+".")
		if listed = append(listed, platform); platform == runtime.GOOS+"-"+runtime.GOARCH {
			program = unpacked
		}
	}
	equal(t, "the platforms", listed, platforms)

	file := ordersFile(t)
	t.Chdir(filepath.Dir(program))
	check(t, os.Rename(file, "orders.parquet"))
	t.Setenv("LAKEGLASS_BINARY", program)
	served := servedTab(t, "orders.parquet")
	served.awaitTable("orders")
	served.filterAndSumOrders()

	host := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(dist, "site"))))
	t.Cleanup(host.Close)
	b := openTab(t, host.URL, proto.TargetCreateBrowserContext{})
	b.open("orders.parquet", "orders")
	b.filterAndSumOrders()
}

// release returns the folder of a release, and the platforms that it must have.
func release(t *testing.T) (dist string, platforms []string) {
	if *distFolder != "" {
		dist, err := filepath.Abs(*distFolder)
		check(t, err)
		return dist, []string{"darwin-amd64", "darwin-arm64", "linux-amd64", "linux-arm64", "windows-amd64", "windows-arm64"}
	}
	binary, err := harness.Binary()
	check(t, err)
	dist = t.TempDir()
	pack := exec.Command("go", "run", "./internal/dist", "-pack", binary, "-to", dist)
	pack.Dir = ".."
	if printed, err := pack.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	return dist, []string{runtime.GOOS + "-" + runtime.GOARCH}
}

// unpack uses the system's own tools in an empty folder, and returns the one file that appears.
func unpack(t *testing.T, archive string) string {
	command := exec.Command("tar", "-xf", archive)
	if runtime.GOOS == "linux" && filepath.Ext(archive) == ".zip" { // GNU tar reads no zips.
		command = exec.Command("unzip", archive)
	}
	command.Dir = t.TempDir()
	if printed, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	files, err := os.ReadDir(command.Dir)
	if err != nil || len(files) != 1 {
		t.Fatalf("%s holds %v, want one file: %v", archive, files, err)
	}
	return filepath.Join(command.Dir, files[0].Name())
}

func platformOf(t *testing.T, program string) string {
	info, err := buildinfo.ReadFile(program)
	check(t, err)
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	return settings["GOOS"] + "-" + settings["GOARCH"]
}
