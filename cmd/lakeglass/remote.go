package main

import (
	"flag"
	"regexp"
	"strconv"
	"strings"

	"lakeglass/explore/store/http"
	"lakeglass/explore/store/s3"
	"lakeglass/internal/tablename"
	"lakeglass/share"
)

const remoteFlagsUsage = `  --download              fetch the whole file at a URL whose server ignores Range requests
  --s3-endpoint URL       another S3 server than the AWS settings name (or set AWS_ENDPOINT_URL)
  --s3-virtual-hosts      put the bucket in that server's host name, not in the path
  --s3-anonymous          read public buckets, without credentials
`

// remoteFlags are those of every command that may read a URL.
type remoteFlags struct {
	web     http.Options
	buckets s3.Options
}

func (r *remoteFlags) define(flags *flag.FlagSet) {
	flags.BoolVar(&r.web.Download, "download", false, "")
	flags.StringVar(&r.buckets.Endpoint, "s3-endpoint", "", "")
	flags.BoolVar(&r.buckets.VirtualHosts, "s3-virtual-hosts", false, "")
	flags.BoolVar(&r.buckets.Anonymous, "s3-anonymous", false, "")
}

func (r remoteFlags) stores(cache *share.Cache, tempDir string) (http.Options, s3.Options) {
	r.web.Cache, r.web.TempDir, r.buckets.Cache = cache, tempDir, cache
	return r.web, r.buckets
}

// urlArgument matches a URL, alone or as the value of a flag or a name.
var urlArgument = regexp.MustCompile(`(?s)^(?:[^\s=/]*=){0,2}(\w+://.*)`)

// withoutSecrets takes the signatures out of a message that repeats an argument.
func withoutSecrets(message string, args []string) string {
	for _, arg := range args {
		if match := urlArgument.FindStringSubmatch(arg); match != nil {
			url, shown := match[1], tablename.Shown(match[1])
			if strings.HasPrefix(url, "sc://") {
				shown = "sc://…" // its token is in its path
			}
			message = strings.NewReplacer(url, shown, strings.Trim(strconv.Quote(url), `"`), shown).Replace(message)
		}
	}
	return message
}
