package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"lakeglass/internal/outbound"
)

// A hostGuard is the transport of dropped profiles on a server that others can reach. Every request
// passes it, so it covers the endpoint, the token endpoint, storage, and whatever those redirect to.
type hostGuard struct {
	rules     []hostRule
	transport *http.Transport
}

// A hostRule has a host, or a domain with its leading dot. An empty port is 80 or 443, as the scheme has it.
type hostRule struct{ host, port string }

var hostShape = regexp.MustCompile(`^((\*\.)?[\w-]+(\.[\w-]+)*|\[[0-9a-f:.]+\])(:\d{1,5})?$`)

func newHostGuard(allowed []string) (*hostGuard, error) {
	g := &hostGuard{transport: outbound.NewTransport()}
	for _, text := range allowed {
		if text = strings.ToLower(text); !hostShape.MatchString(text) {
			return nil, wrongOption("--allow-host %q: expected HOST, HOST:PORT or *.DOMAIN", text)
		}
		address := &url.URL{Host: strings.TrimPrefix(text, "*")}
		g.rules = append(g.rules, hostRule{address.Hostname(), address.Port()})
	}
	return g, nil
}

// match says whether a rule allows the address, and whether one does so by its full name.
func (g *hostGuard) match(address *url.URL) (allowed, named bool) {
	host, usual := strings.ToLower(address.Hostname()), map[string]string{"http": "80", "https": "443"}[address.Scheme]
	for _, rule := range g.rules {
		if cmp.Or(rule.port, usual) == cmp.Or(address.Port(), usual) {
			named = named || rule.host == host
			allowed = allowed || named || rule.host[0] == '.' && strings.HasSuffix(host, rule.host)
		}
	}
	return allowed, named
}

func (g *hostGuard) RoundTrip(r *http.Request) (*http.Response, error) {
	allowed, named := g.match(r.URL)
	if !allowed {
		if r.Body != nil {
			_ = r.Body.Close()
		}
		return nil, outbound.NotAllowed(fmt.Sprintf("this server does not let a dropped profile use that host; its operator can pass --allow-host %s", r.URL.Host))
	}
	// Whoever holds a name below a wildcard's domain says where it leads. Through a proxy, the connection is to the operator's own.
	if proxy, _ := g.transport.Proxy(r); !named && proxy == nil {
		r = r.WithContext(outbound.PublicOnly(r.Context(), "it has a private address, which a wildcard in --allow-host does not cover"))
	}
	return g.transport.RoundTrip(r)
}
