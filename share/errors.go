package share

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// The kinds of failure, for errors.Is. No error of this package holds a secret or a signed URL.
var (
	ErrProfile     = errors.New("the profile is malformed")
	ErrExpired     = errors.New("the token has expired")
	ErrRefused     = errors.New("the credentials were refused")
	ErrUnreachable = errors.New("the host cannot be reached")
	// ErrNotFound is for a share, schema or table. A data file that is gone gives fs.ErrNotExist.
	ErrNotFound = errors.New("the provider has no such thing")
	// ErrRejected is for a request that the provider will not answer, as for history that it does not share.
	ErrRejected = errors.New("the provider rejected the request")
	// ErrUnavailable is for a provider or storage that went on failing or asking to wait.
	ErrUnavailable = errors.New("the provider is unavailable")
	ErrCut         = errors.New("the answer was cut short")
	// ErrAnswer is for an answer that breaks the protocol.
	ErrAnswer = errors.New("the answer is malformed")
)

type failure struct {
	kind    error
	message string
	// status is that of HTTP, or 0.
	status int
	// detail has the status and the server's words, in brackets.
	detail string
	// passing says that another attempt may succeed, though not before retryAfter.
	passing    bool
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.kind }

// Is counts a 403 as a rejection too, since it may be about the request rather than the credentials.
func (f *failure) Is(target error) bool {
	return target == ErrRejected && f.status == http.StatusForbidden
}

func fail(kind error, format string, args ...any) *failure {
	return &failure{kind: kind, message: fmt.Sprintf(format, args...)}
}

func failForNow(kind error, format string, args ...any) *failure {
	f := fail(kind, format, args...)
	f.passing = true
	return f
}

// final keeps a retry further out from repeating the attempts.
func (f *failure) final(reason string, args ...any) *failure {
	return &failure{kind: f.kind, status: f.status, message: f.message + "; " + fmt.Sprintf(reason, args...)}
}

func statusOf(err error) int {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.status
	}
	return 0
}

const longestQuote = 400

var (
	anyURL          = regexp.MustCompile(`(?i)\b([a-z][a-z0-9+.-]*://)(?:[^\s/?#"'<>]*@)?([^\s/?#"'<>]*)[^\s"'<>]*`)
	signedParameter = regexp.MustCompile(`(?i)[\w-]*(?:sig|signature|credential|token)=[^\s&"'<>]+`)
)

// redact makes someone else's words safe to repeat: servers quote the requests that they refuse.
func redact(text string, secrets []string) string {
	for _, secret := range secrets {
		if secret != "" {
			text = strings.NewReplacer(secret, "[secret]", url.QueryEscape(secret), "[secret]").Replace(text)
		}
	}
	text = signedParameter.ReplaceAllString(anyURL.ReplaceAllString(text, "$1$2/…"), "[secret]")
	if text = strings.Join(strings.Fields(text), " "); len(text) > longestQuote {
		return strings.ToValidUTF8(text[:longestQuote], "") + "…"
	}
	return text
}
