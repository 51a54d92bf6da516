// Package web holds the templ components that make up Lakeglass's pages.
package web

// Assets tells the shell where its parts are. URLs are relative, so that the
// static site works under any path.
type Assets struct {
	Script string
	Styles string
	Worker string
	Engine string
	Sample string
	Icon   string
	// Chunks are what Script imports before it runs. Named here, they load beside it and not after it.
	Chunks []string
	// FullEngine takes the place of Engine, the lean build, once a statement needs it.
	FullEngine string
	// ViewsWorker and Views render the History and Changes tabs.
	ViewsWorker, Views string
	// ExportWorker and Export write the binary formats.
	ExportWorker, Export string
	// Sources lists the tables to open at load. It is empty on the static site.
	Sources string
	// Shares lists the sharing profiles and takes dropped ones. It is empty on the static site and for a guest.
	Shares string
	// Spark is what the server's cluster allows: "read" or "write". It is empty without one, and for a guest.
	Spark string
	// Manifest, TouchIcon and ServiceWorker make the page installable and usable offline. They are empty for a guest.
	Manifest, TouchIcon, ServiceWorker string
	// ServerAway marks the offline copy of a page that has a server.
	ServerAway bool
	// Guest marks the page that a guest link opens.
	Guest bool
	// CSP, when not empty, goes in a meta tag, for hosts that cannot send headers.
	CSP string
}
