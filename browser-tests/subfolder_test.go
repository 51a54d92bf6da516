package browser_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"lakeglass/internal/site"
)

const subfolder = "/team/tools/lakeglass/"

// A staticHost serves the files of a release from a subfolder, with no header but their types.
// It is also the browser's proxy, so it sees and refuses whatever is meant for anywhere else.
type staticHost struct {
	*httptest.Server
	mutex  sync.Mutex
	strays []string
}

func newStaticHost(t *testing.T) *staticHost {
	t.Helper()
	page, err := site.Load(os.DirFS(filepath.Join("..", "assets")))
	check(t, err)
	root := t.TempDir()
	check(t, page.WriteStatic(filepath.Join(root, subfolder)))
	host, files := &staticHost{}, http.FileServer(http.Dir(root))
	host.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && "http://"+r.Host == host.URL && strings.HasPrefix(r.URL.Path, subfolder) {
			files.ServeHTTP(w, r)
			return
		}
		host.mutex.Lock()
		defer host.mutex.Unlock()
		host.strays = append(host.strays, r.Method+" "+r.Host+r.URL.Path)
		http.Error(w, "only the site is reachable", http.StatusForbidden)
	}))
	t.Cleanup(host.Close)
	return host
}

func (h *staticHost) strayRequests() []string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.strays
}

func (h *staticHost) tab(t *testing.T) *tab {
	t.Helper()
	return openTab(t, h.URL+subfolder, proto.TargetCreateBrowserContext{ProxyServer: h.URL, ProxyBypassList: "<-loopback>"})
}

// filterAndSumOrders uses the grid and the SQL tab on the table of ordersFile.
func (b *tab) filterAndSumOrders() {
	b.t.Helper()
	b.filter("city", "is", "Lima")
	lima := inCity(orders(1, orderCount), "Lima")
	showsOrders(b.t, b.await("the filtered rows", func(s screen) bool { return s.settled() && s.Total == len(lima) }), lima)
	b.runSQL("SELECT sum(id) FROM orders")
	equal(b.t, "the sum", b.answer().Rows, [][]string{{"5000050000"}})
}

func TestStaticSiteInASubfolderOpensFiltersAndQueries(t *testing.T) {
	host := newStaticHost(t)
	b := host.tab(t)
	var isolated bool
	b.eval(&isolated, `() => crossOriginIsolated`)
	equal(t, "isolation by headers", isolated, false)
	b.open(ordersFile(t), "orders")
	b.filterAndSumOrders()
	equal(t, "requests outside the site", host.strayRequests(), nil)
}

// The tour loads every part of the page, so it also shows that none of them reaches outside the site.
func TestEveryViewIsAccessibleAndStaysOnTheSite(t *testing.T) {
	host := newStaticHost(t)
	b := host.tab(t)
	b.takeTour(b.accessible)
	equal(t, "requests outside the site", host.strayRequests(), nil)
}
