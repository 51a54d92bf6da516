//go:build !js

package shared_test

import (
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"lakeglass/internal/sharetest"
	"lakeglass/share"
)

// expiring lets each set of URLs serve a few reads, and then commits and refuses them all.
func expiring(table *sharetest.Table, endpoint sharetest.Fault, expiries *atomic.Int64) sharetest.Fault {
	var mutex sync.Mutex
	generation, reads := "a", 0
	return func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
		mutex.Lock()
		defer mutex.Unlock()
		if !r.IsForData() {
			sharetest.Edit(w, r, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { endpoint(w, r, next) }), func(body string) string {
				return strings.ReplaceAll(body, "sp=r", "sp="+generation)
			})
			return
		}
		if r.FormValue("sp") != generation {
			http.Error(w, "<Error><Code>ExpiredToken</Code>"+r.URL.String()+"</Error>", http.StatusBadRequest)
			return
		}
		next.ServeHTTP(w, r.Request)
		if reads++; reads%4 == 0 {
			table.Replace(1+int(expiries.Add(1))%3, 1, 1)
			generation += "a"
		}
	}
}

func TestURLsExpireMidScanWhileTheTableAdvances(t *testing.T) {
	withoutRefreshTokens := func(behind sharetest.Fault) sharetest.Fault {
		return func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
			sharetest.Edit(w, r, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { behind(w, r, next) }), func(body string) string {
				return strings.ReplaceAll(body, "refreshToken", "unknown")
			})
		}
	}
	sound := func(w http.ResponseWriter, r sharetest.Request, next http.Handler) { next.ServeHTTP(w, r.Request) }
	for name, endpoint := range map[string]sharetest.Fault{
		"by refresh token": sharetest.WithoutHistory, "by version": withoutRefreshTokens(sound), "by neither": withoutRefreshTokens(sharetest.WithoutHistory),
	} {
		t.Run(name, func(t *testing.T) {
			table, p := threeDays(t)
			var expiries atomic.Int64
			p.Misbehave(expiring(table, endpoint, &expiries))
			if r := openOrders(t, p, share.Options{}); name == "by neither" {
				r.refuses(scan, "its URL has expired", "the table has moved on")
			} else if r.gives(scan, scanGives); expiries.Load() < 2 {
				t.Errorf("the URLs expired only %d times", expiries.Load())
			}
		})
	}
}

func withStatus(status int) sharetest.Fault {
	return func(w http.ResponseWriter, _ sharetest.Request, _ http.Handler) { w.WriteHeader(status) }
}

// cutInHalf promises the whole body, and closes the connection midway.
func cutInHalf(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
	answer := httptest.NewRecorder()
	next.ServeHTTP(answer, r.Request)
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Bytes()[:answer.Body.Len()/2])
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

func TestPassingFaultsAreRetriedAndLastingOnesNamed(t *testing.T) {
	_, p := threeDays(t)
	lastLines := regexp.MustCompile(`(.*\n){2}$`)
	for _, test := range []struct {
		name    string
		forData bool
		fault   sharetest.Fault
		message string
	}{
		{"429", false, withStatus(http.StatusTooManyRequests), "is limiting requests (HTTP 429); gave up after 5 attempts"},
		{"500", false, withStatus(http.StatusInternalServerError), "failed (HTTP 500)"},
		{"cut list", false, cutInHalf, "was cut short"},
		{"list cut between lines", false, func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
			sharetest.Edit(w, r, next, func(body string) string { return lastLines.ReplaceAllString(body, "") })
		}, "its last line is missing"},
		{"error after 200", false, func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
			sharetest.Edit(w, r, next, func(body string) string {
				return lastLines.ReplaceAllString(body, `{"endStreamAction":{"errorMessage":"the signer is down","httpStatusErrorCode":503}}`)
			})
		}, "failed midway through its answer: the signer is down"},
		{"429 from storage", true, withStatus(http.StatusTooManyRequests), "storage at " + p.Listener.Addr().String() + " is limiting"},
		{"500 from storage", true, withStatus(http.StatusInternalServerError), "failed (HTTP 500)"},
		{"cut file", true, cutInHalf, "was cut short"},
		{"403 from storage", true, withStatus(http.StatusForbidden), "refused the provider's URL (HTTP 403)"},
		{"vacuumed", true, withStatus(http.StatusNotFound), "no longer has the file; the provider may have run VACUUM"},
	} {
		t.Run(test.name, func(t *testing.T) {
			var left atomic.Int64
			misbehave := func(times int64) *reader {
				p.Misbehave(nil)
				r := openOrders(t, p, share.Options{})
				left.Store(times)
				p.Misbehave(func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
					if r.IsForData() == test.forData && left.Add(-1) >= 0 {
						test.fault(w, r, next)
					} else {
						next.ServeHTTP(w, r.Request)
					}
				})
				return r
			}
			if misbehave(2).gives(scan, scanGives); left.Load() > 0 {
				t.Error("the fault was not met")
			}
			misbehave(1<<20).refuses(scan, "local.default.orders", test.message)
		})
	}
}

func TestStorageThatIgnoresRangesOrHasAnotherFile(t *testing.T) {
	_, p := threeDays(t)
	p.Misbehave(func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
		r.Header.Del("Range")
		next.ServeHTTP(w, r.Request)
	})
	openOrders(t, p, share.Options{}).gives(scan, scanGives)
	p.Misbehave(func(w http.ResponseWriter, r sharetest.Request, next http.Handler) {
		if r.IsForData() {
			w.Header().Set("Content-Range", "bytes 0-9/10")
			w.WriteHeader(http.StatusPartialContent)
		} else {
			next.ServeHTTP(w, r.Request)
		}
	})
	openOrders(t, p, share.Options{}).refuses(scan, "has 10 bytes of the file, but the provider says")
}

func TestDamagedOrUnwritableCacheChangesNoAnswer(t *testing.T) {
	_, p := threeDays(t)
	dir := t.TempDir()
	openOrders(t, p, cached(t, dir)).gives(scan, scanGives)
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if content, err := os.ReadFile(path); err == nil {
			content[len(content)/2] ^= 1
			return os.WriteFile(path, content, 0o600)
		}
		return nil
	})
	for _, damaged := range []bool{true, false} {
		r := openOrders(t, p, cached(t, dir))
		if r.gives(scan, scanGives); r.stats.BytesDownloaded > 0 != damaged {
			t.Errorf("damaged %v: downloaded %d bytes", damaged, r.stats.BytesDownloaded)
		}
	}
	openOrders(t, p, cached(t, p.Profile)).gives(scan, scanGives)
}
