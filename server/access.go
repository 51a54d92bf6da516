package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/a-h/templ"

	"lakeglass/web/views"
)

// One address may try this many wrong keys in a minute.
const mostGuesses = 10

type accessKey struct {
	digest [sha256.Size]byte
	// holder is the caller of all requests that carry the key in a header.
	holder *caller

	mutex   sync.Mutex
	guesses map[string]int
	since   time.Time
}

func newAccessKey(key string) *accessKey {
	if key == "" {
		return nil
	}
	return &accessKey{digest: sha256.Sum256([]byte(key)), holder: newCaller(true), guesses: map[string]int{}}
}

// check returns the status that a key earns.
func (k *accessKey) check(r *http.Request, given string) int {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if time.Since(k.since) > time.Minute {
		k.since = time.Now()
		clear(k.guesses)
	}
	if k.guesses[clientOf(r)] >= mostGuesses {
		return http.StatusTooManyRequests
	}
	if digest := sha256.Sum256([]byte(given)); subtle.ConstantTimeCompare(digest[:], k.digest[:]) == 1 {
		return http.StatusOK
	}
	k.guesses[clientOf(r)]++
	return http.StatusUnauthorized
}

// identify returns nil, and the status to refuse with, for a stranger.
func (a *app) identify(r *http.Request) (*caller, int) {
	c := a.callers.find(r)
	// A proxy in front may add a token of its own to a browser's requests.
	if scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " "); c == nil && a.key != nil && strings.EqualFold(scheme, "Bearer") {
		if status := a.key.check(r, key); status != http.StatusOK {
			return nil, status
		}
		return a.key.holder, http.StatusOK
	}
	return c, http.StatusUnauthorized
}

// An ownerHandler answers someone who may see all that the server was started with.
type ownerHandler func(http.ResponseWriter, *http.Request, *caller)

func anyOwner(next http.Handler) ownerHandler {
	return func(w http.ResponseWriter, r *http.Request, _ *caller) { next.ServeHTTP(w, r) }
}

func (a *app) forOwner(next ownerHandler, refuse func(http.ResponseWriter, *http.Request, int)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch c, status := a.identify(r); {
		case c != nil && c.owner:
			next(w, r, c)
		case a.key == nil:
			next(w, r, a.callers.admit(w, r, true))
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, r, status)
		}
	})
}

const tooManyGuesses = "Too many wrong keys. Wait a minute."

func refuseWithoutKey(w http.ResponseWriter, _ *http.Request, status int) {
	if status == http.StatusTooManyRequests {
		http.Error(w, tooManyGuesses, status)
	} else {
		http.Error(w, "this needs the server's access key; reload the page to enter it", status)
	}
}

func (a *app) askForKey(w http.ResponseWriter, r *http.Request, status int) {
	problem := ""
	if status == http.StatusTooManyRequests {
		problem = tooManyGuesses
	} else if r.Method == http.MethodPost {
		problem = "That is not the key."
	}
	// Over plain HTTP a form is known by its Origin, which no-referrer would blank.
	w.Header().Set("Referrer-Policy", "same-origin")
	templ.Handler(views.Document(views.SignIn(problem), a.views.styles, a.views.icon), templ.WithStatus(status)).ServeHTTP(w, r)
}

// signIn takes the form at the address that was asked for, so that the browser keeps a link's fragment.
func (a *app) signIn(w http.ResponseWriter, r *http.Request) {
	if status := a.key.check(r, strings.TrimSpace(r.PostFormValue("key"))); status != http.StatusOK {
		a.log.Warn("sign-in refused", "client", clientOf(r))
		a.askForKey(w, r, status)
		return
	}
	a.log.Info("signed in", "client", clientOf(r))
	if c := a.callers.find(r); c == nil || !c.owner {
		a.callers.admit(w, r, true)
	}
	http.Redirect(w, r, r.URL.RequestURI(), http.StatusSeeOther)
}
