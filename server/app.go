package server

import (
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"

	"golang.org/x/sync/semaphore"

	"lakeglass/internal/guestlinks"
	"lakeglass/internal/localfiles"
	"lakeglass/internal/site"
	"lakeglass/share"
)

// An app is the server less its socket.
type app struct {
	place   place
	log     *slog.Logger
	handler http.Handler
	// busy has a slot for each request under way.
	busy chan struct{}

	key     *accessKey // nil if there is none
	callers *callers
	links   guestlinks.Store // empty if there is no state folder

	catalog  *catalog
	views    *viewRoutes
	profiles []*profile
	provided *provided
	spark    *sparkRoutes // nil without a cluster
	// forDropped is the settings of dropped profiles.
	forDropped share.Options
	// relayed bounds the bytes that all callers' reads of shared tables and remote files hold.
	relayed *semaphore.Weighted
	// forGuests offers the local Delta tables as a share, through which a guest gets a table's files and not its folder.
	forGuests *provided
}

func newApp(page site.Site, options Options) (_ *app, err error) {
	a := &app{
		log: options.Log, busy: make(chan struct{}, mostRequests), key: newAccessKey(options.AccessKey),
		forDropped: options.Sharing, relayed: semaphore.NewWeighted(relayMemory),
	}
	if a.log == nil {
		a.log = slog.New(slog.DiscardHandler)
	}
	if a.place, err = options.place(); err != nil {
		return nil, err
	}
	if err := options.checkAllowedPaths(); err != nil {
		return nil, err
	}
	a.callers = newCallers(a.place.public != nil && a.place.public.Scheme == "https")
	if options.StateDir != "" {
		a.links = guestlinks.Store(filepath.Join(options.StateDir, "guest-links"))
	}
	if a.place.exposed || len(options.AllowedHosts) > 0 {
		if a.forDropped.Transport, err = newHostGuard(options.AllowedHosts); err != nil {
			return nil, err
		}
	}
	defer func() {
		if err != nil {
			a.close()
		}
	}()
	if err := a.open(page, options); err != nil {
		return nil, err
	}
	if a.spark, err = newSparkRoutes(a, options); err != nil {
		return nil, err
	}
	a.handler, err = a.routes(page, options)
	return a, err
}

func (a *app) open(page site.Site, options Options) (err error) {
	var direct, shared []string
	for _, source := range options.Sources {
		if localfiles.IsShared(source) {
			shared = append(shared, source)
		} else {
			direct = append(direct, source)
		}
	}
	if a.profiles, err = loadProfiles(options.Profiles, shared, options.Sharing); err != nil {
		return err
	}
	if a.catalog, err = newCatalog(direct, options, a.relayed); err != nil {
		return err
	}
	if a.views, err = viewsOf(a.catalog, page, options); err != nil {
		return err
	}
	if a.forGuests, err = provideToGuests(a.views.tables, a.catalog.allowed); err != nil {
		return err
	}
	if len(options.Provide) > 0 {
		if a.provided, err = provide(options, a.catalog.allowed); err != nil {
			return err
		}
		a.provided.profile.name = freeName(a.provided.profile.name, a.profiles)
		a.profiles = append(a.profiles, a.provided.profile)
	} else if options.WriteProfile != "" {
		return wrongOption("--write-profile needs a table to --provide")
	}
	for i, p := range a.profiles {
		p.id = fmt.Sprint(i + 1)
	}
	return nil
}

func (a *app) close() {
	a.provided.close()
	a.forGuests.close()
	if a.spark != nil {
		a.spark.cluster.Close()
	}
	if a.views != nil {
		a.views.session.Close()
	}
}
