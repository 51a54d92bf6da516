// Package assets embeds the built page. It serves the server and is not part of the Go API.
package assets

import "embed"

// Built holds what "go run ./internal/build" wrote, or only a placeholder if it has not run.
//
//go:embed all:built
var Built embed.FS
