package server

import (
	"context"
	"net/http"
	"strconv"

	"lakeglass/internal/resolver"
)

const (
	// relayPiece is the longest range. assets/src/engine/reader.ts asks for no more at once.
	relayPiece   = 4 << 20
	callerMemory = 4 * relayPiece
	relayMemory  = 16 * relayPiece
	// An answer is counted as this much of its caller's memory, which bounds how many are worked out at once.
	answerWeight = relayPiece / 2
	// downloadedHeader says how much of a range did not come from the cache.
	downloadedHeader = "Lakeglass-Downloaded"
)

// A grant is what one handle lets one caller read: a shared table, or else some of the relay's local files.
type grant struct {
	table resolver.Table
	files map[string]bool
	// profile is the id of the profile that an owner's grant came from, and link that of a guest's link.
	profile, link string
}

// serveGranted takes no location from the request: only a handle, and the id of a file that the table has listed.
func (a *app) serveGranted(w http.ResponseWriter, r *http.Request) {
	var g *grant
	c, _ := a.identify(r)
	if c != nil {
		g = c.grant(r.PathValue("handle"))
	}
	if g == nil {
		http.Error(w, "the server does not offer this table to this browser; if it was restarted, reload the page", http.StatusForbidden)
		return
	}
	if err := a.stillHolds(g); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	switch file := r.PathValue("file"); {
	case g.files[file]:
		a.catalog.relay.serveFile(w, r, file)
	case g.table == nil:
		http.Error(w, notOffered, http.StatusNotFound)
	case file == "":
		serveAnswer(w, r, c, g.table)
	default:
		relayRange(w, r, func(ctx context.Context, into []byte, offset int64) (int64, error) {
			return g.table.ReadAt(ctx, file, into, offset)
		}, c.relayed, a.relayed)
	}
}

func (a *app) stillHolds(g *grant) (err error) {
	if g.link != "" {
		_, err = a.links.Find(g.link)
	}
	return err
}

func serveAnswer(w http.ResponseWriter, r *http.Request, c *caller, table resolver.Table) {
	if c.relayed.Acquire(r.Context(), answerWeight) != nil {
		return
	}
	defer c.relayed.Release(answerWeight)
	answer, err := table.Ask(r.Context(), r.URL.Query().Get("ask"))
	if err != nil {
		refuse(w, err)
		return
	}
	// With its length, an answer that is cut on the way fails in the browser.
	w.Header().Set("Content-Length", strconv.Itoa(len(answer)))
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = w.Write(answer)
}
