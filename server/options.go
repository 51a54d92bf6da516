package server

import (
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strconv"
	"strings"

	"lakeglass/explore/store/http"
	"lakeglass/explore/store/s3"
	"lakeglass/share"
)

// Options says where to listen and what to offer. docs/server.md has the rules.
type Options struct {
	// Addr is a host and a port. Port 0 picks a free one. Any host but loopback needs an AccessKey.
	Addr string
	// Sources are the files, folders, globs, URLs and PROFILE#share.schema.table that the page offers when it loads.
	Sources []string
	// TextOptions are for those of them that are CSV or JSON, as in explore.Session.OpenWith.
	TextOptions map[string]string
	// HTTP and S3 say how URLs among the sources are read. S3 is always Confined, and AllowedPaths replace its Allowed.
	HTTP http.Options
	S3   s3.Options
	// Profiles are paths, or env:NAME. The page offers all their tables.
	Profiles []string
	// Sharing is used for every profile, except that dropped ones get a Transport that heeds AllowedHosts.
	Sharing share.Options
	// Provide has the Delta tables to offer over Delta Sharing, and WriteProfile is where to save the profile for them.
	Provide      []ProvidedTable
	WriteProfile string
	// Spark is a Spark Connect connection string, or empty. SparkAllowWrites lets the page change its tables, after a confirmation.
	Spark            string
	SparkAllowWrites bool

	// AccessKey, if set, is needed for everything but the health check, the page's own files, guest links and the provider.
	AccessKey string
	// PublicURL is the scheme and host at which others reach the server.
	PublicURL string
	// AllowedHosts are those that a dropped profile may lead to: HOST, HOST:PORT or *.DOMAIN.
	AllowedHosts []string
	// AllowedPaths are the folders and s3:// prefixes, besides a table's own, in which any table's log may name files.
	AllowedPaths []string
	// TLSCert and TLSKey are the paths of PEM files.
	TLSCert, TLSKey string
	// StateDir keeps guest links. Without it there are none.
	StateDir string
	// Log may be nil.
	Log *slog.Logger
}

// ProvidedTable is the Delta table in the folder Dir, offered as local.default.Name.
type ProvidedTable struct{ Name, Dir string }

// An OptionError is a mistake in the options, rather than in what they name. It calls them by their flags.
type OptionError string

func (e OptionError) Error() string { return string(e) }

func wrongOption(format string, args ...any) error { return OptionError(fmt.Sprintf(format, args...)) }

// A place is where the server is, as the options say.
type place struct {
	address string
	// loopback is of the address. Exposed says that other computers reach the server, if only through a proxy.
	loopback, exposed bool
	public            *url.URL
}

func (o Options) place() (p place, err error) {
	host, port, err := net.SplitHostPort(o.Addr)
	if err != nil {
		return p, err
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return p, &net.AddrError{Addr: o.Addr, Err: "the port must be a number from 0 to 65535"}
	}
	if p.loopback = isLoopback(host); !p.loopback && o.AccessKey == "" {
		return p, &net.AddrError{Addr: o.Addr, Err: "not a loopback address, so other computers could reach the server; that needs --access-key"}
	}
	if strings.EqualFold(host, "localhost") {
		// A hosts file could point the name elsewhere.
		host = "127.0.0.1"
	}
	p.address, p.exposed = net.JoinHostPort(host, port), !p.loopback
	if o.PublicURL == "" {
		return p, nil
	}
	p.public, err = url.Parse(strings.TrimSuffix(o.PublicURL, "/"))
	if err != nil || p.public.Scheme != "http" && p.public.Scheme != "https" || p.public.Hostname() == "" || p.public.String() != p.public.Scheme+"://"+p.public.Host {
		return p, wrongOption("--public-url must be only a scheme and a host, such as https://lakeglass.example.com")
	}
	if p.exposed = p.exposed || !isLoopback(p.public.Hostname()); p.exposed && o.AccessKey == "" {
		return p, wrongOption("--public-url names a host that other computers reach, which needs --access-key")
	}
	return p, nil
}

func (p place) publicURL() string {
	if p.public == nil {
		return ""
	}
	return p.public.String()
}

// answersTo guards against a site that points its own name at this server, and would then be same-origin with it.
// Any port passes, so that forwarded ports work. Where the name is not known, the access key is the guard.
func (p place) answersTo(name string) bool {
	if p.public != nil && strings.EqualFold(name, p.public.Hostname()) {
		return true
	}
	return isLoopback(name) || !p.loopback && (p.public == nil || net.ParseIP(name) != nil)
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
