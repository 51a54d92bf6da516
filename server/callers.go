package server

import (
	"cmp"
	"crypto/rand"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// A browser does not say when its session ends, so a caller is forgotten after this long without a request.
	callerLife = 12 * time.Hour
	// Of owners, and of guests: no number of guests can push an owner out.
	mostCallers = 1000
)

// A caller is one browser session, or all the scripts that send the access key. It exists only in memory.
type caller struct {
	// owner is false for one that has shown only guest links.
	owner bool
	// relayed keeps one caller from taking all of the relay's memory.
	relayed *semaphore.Weighted
	// seen belongs to the callers' mutex.
	seen time.Time

	mutex   sync.Mutex
	dropped []*profile
	// grants are by handle, and handles by what the grant is for.
	grants  map[string]*grant
	handles map[any]string
}

func newCaller(owner bool) *caller {
	return &caller{owner: owner, relayed: semaphore.NewWeighted(callerMemory), grants: map[string]*grant{}, handles: map[any]string{}}
}

// issue returns the address of a grant, which stays the same for the same purpose.
func (c *caller) issue(purpose any, g *grant) string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.handles[purpose] == "" {
		c.handles[purpose] = rand.Text()
	}
	// Another tab may be reading through a table's grant, but a list of files may have changed.
	if handle := c.handles[purpose]; c.grants[handle] == nil || g.table == nil {
		c.grants[handle] = g
	}
	return grantedPrefix + c.handles[purpose] + "/"
}

func (c *caller) grant(handle string) *grant {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.grants[handle]
}

func (c *caller) profiles() []*profile {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.dropped)
}

// forget ends a dropped profile and its handles.
func (c *caller) forget(id string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.dropped = slices.DeleteFunc(c.dropped, func(p *profile) bool { return p.id == id })
	maps.DeleteFunc(c.grants, func(_ string, g *grant) bool { return g.profile == id })
	maps.DeleteFunc(c.handles, func(_ any, handle string) bool { return c.grants[handle] == nil })
}

// callers knows browsers by a cookie.
type callers struct {
	cookie string
	// secure says that browsers come over TLS, even if a proxy ends it.
	secure bool

	mutex sync.Mutex
	byID  map[string]*caller
	swept time.Time
}

func newCallers(secure bool) *callers {
	return &callers{cookie: "lakeglass", secure: secure, byID: map[string]*caller{}}
}

// find returns nil for a browser that it does not know.
func (all *callers) find(r *http.Request) *caller {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if time.Since(all.swept) > time.Minute {
		all.swept = time.Now()
		maps.DeleteFunc(all.byID, func(_ string, c *caller) bool { return time.Since(c.seen) > callerLife })
	}
	for _, cookie := range r.CookiesNamed(all.cookie) {
		if c := all.byID[cookie.Value]; c != nil {
			c.seen = time.Now()
			return c
		}
	}
	return nil
}

// admit always makes a new id, so that none which was planted in a browser gains any rights.
func (all *callers) admit(w http.ResponseWriter, r *http.Request, owner bool) *caller {
	id, c := rand.Text(), newCaller(owner)
	// Lax lets a link in a mail open without the key again. Data routes refuse other sites by themselves.
	http.SetCookie(w, &http.Cookie{
		Name: all.cookie, Value: id, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || all.secure && !isLoopback(hostOf(r)),
	})
	all.mutex.Lock()
	defer all.mutex.Unlock()
	all.makeRoom(owner)
	c.seen, all.byID[id] = time.Now(), c
	return c
}

// makeRoom drops the caller longest unseen, and first one that holds nothing, such as a script that keeps no cookies.
func (all *callers) makeRoom(owner bool) {
	count, oldest, oldestIdle := 0, "", ""
	for id, c := range all.byID {
		if c.owner != owner {
			continue
		}
		if count++; oldest == "" || c.seen.Before(all.byID[oldest].seen) {
			oldest = id
		}
		if c.isIdle() && (oldestIdle == "" || c.seen.Before(all.byID[oldestIdle].seen)) {
			oldestIdle = id
		}
	}
	if count >= mostCallers {
		delete(all.byID, cmp.Or(oldestIdle, oldest))
	}
}

func (c *caller) isIdle() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return len(c.dropped)+len(c.grants) == 0
}

func hostOf(r *http.Request) string { return (&url.URL{Host: r.Host}).Hostname() }
