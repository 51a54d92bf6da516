package browser_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"lakeglass/browser-tests/internal/harness"
)

var (
	screenshots   = flag.String("screenshots", "", "the folder for a picture of every view")
	readmePicture = flag.String("readme-picture", "", "the file for the README's picture")
)

// sizedTab is a phone's if it is narrow, and otherwise a desktop's.
func sizedTab(t *testing.T, width, height int) *tab {
	t.Helper()
	if width > height {
		desktop, err := harness.LaunchWithMouse(context.Background())
		check(t, err)
		shared := browser
		browser = desktop
		t.Cleanup(func() { browser = shared; desktop.Stop() })
	}
	b := newTab(t)
	check(t, b.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: height, DeviceScaleFactor: 1}))
	return b
}

func (b *tab) picture(theme string) []byte {
	b.t.Helper()
	b.useTheme(theme)
	picture, err := b.page.Screenshot(false, &proto.PageCaptureScreenshot{OptimizeForSpeed: true})
	check(b.t, err)
	return picture
}

// widerThanScreen also catches what a narrow screen has pushed out of reach.
const widerThanScreen = `() => [document.documentElement, ...document.querySelectorAll(":popover-open, dialog[open]")]
	.some((each) => each.getBoundingClientRect().left + Math.max(each.offsetWidth, each.parentElement ? 0 : each.scrollWidth) > innerWidth + 1)`

// savePictures takes one in each theme, and checks that the view fits the screen.
func (b *tab) savePictures(width int, name string) {
	b.t.Helper()
	for _, theme := range []string{"dark", "light"} {
		writeFile(b.t, *screenshots, fmt.Sprintf("%d-%s/%s.png", width, theme, name), b.picture(theme))
	}
	var overflows bool
	if b.eval(&overflows, widerThanScreen); overflows {
		b.t.Errorf("%s is wider than the screen", name)
	}
}

func TestScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("the screenshots task runs this")
	}
	for width, height := range map[int]int{1440: 900, 390: 844} {
		t.Run(fmt.Sprint(width), func(t *testing.T) {
			b, count := sizedTab(t, width, height), 0
			b.takeTour(func(name string) {
				count++
				b.savePictures(width, fmt.Sprintf("%02d-%s", count, strings.ToLower(name)))
			})
		})
	}
}

func TestReadmePicture(t *testing.T) {
	if *readmePicture == "" {
		t.Skip("the screenshots task runs this")
	}
	b := sizedTab(t, 1414, 608)
	b.click("#open-sample", "")
	b.awaitTable("lake_readings")
	tour{tab: b}.awaitProfiles()
	check(t, b.page.Mouse.MoveTo(proto.Point{}))
	picture, _, err := image.Decode(bytes.NewReader(b.picture("light")))
	check(t, err)
	var small bytes.Buffer
	check(t, (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&small, picture))
	writeFile(t, "", *readmePicture, small.Bytes())
}
