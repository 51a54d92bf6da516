// Package guestlinks stores guest links, one file each, so that servers may share the folder and a link ends when its file goes.
// docs/server.md describes the format, which every later release must read.
package guestlinks

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"lakeglass/internal/atomicfile"
	"lakeglass/internal/localfiles"
)

const formatVersion = 1

var (
	ErrUnknown = errors.New("this guest link has been revoked, or is incomplete; ask its sender for a new one")
	ErrExpired = errors.New("this guest link has expired")
)

// Table is what a link is for: either what lies at Path, or the table Name of the profile called Catalog whose provider is at Endpoint.
type Table struct {
	Name     string `json:"name"`
	Path     string `json:"path,omitempty"`
	Catalog  string `json:"catalog,omitempty"`
	Endpoint string `json:"endpoint,omitempty"`
}

// Link holds no secret. Its ID is a hash of the token, and names its file.
type Link struct {
	ID      string    `json:"-"`
	Format  int       `json:"format"`
	Table   Table     `json:"table"`
	Version *int64    `json:"version"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires"`
}

// Store is a folder, which is made for the first link.
type Store string

// IDOf returns the id of the link that a token opens.
func IDOf(token string) string {
	digest := sha256.Sum256([]byte(token))
	return hex.EncodeToString(digest[:16])
}

var idShape = regexp.MustCompile(`^[0-9a-f]{32}$`)

func (s Store) path(id string) string { return filepath.Join(string(s), id+".json") }

// Add returns the only copy of the new link's token.
func (s Store) Add(table Table, version *int64, life time.Duration) (token string, err error) {
	now := time.Now().UTC().Truncate(time.Millisecond)
	text, _ := json.MarshalIndent(Link{Format: formatVersion, Table: table, Version: version, Created: now, Expires: now.Add(life)}, "", "  ")
	token = rand.Text()
	if err = os.MkdirAll(string(s), 0o700); err == nil {
		err = atomicfile.WriteBytes(s.path(IDOf(token)), append(text, '\n'))
	}
	if err != nil {
		return "", fmt.Errorf("the link cannot be saved in the server's --state-dir: %w", localfiles.Cause(err))
	}
	return token, nil
}

// Find reads the disk each time, so that a revocation by any server holds at once.
func (s Store) Find(id string) (Link, error) {
	if !idShape.MatchString(id) {
		return Link{}, ErrUnknown
	}
	link := Link{ID: id}
	text, err := os.ReadFile(s.path(id))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return link, ErrUnknown
	case err != nil:
		return link, fmt.Errorf("the server cannot read this guest link: %w", localfiles.Cause(err))
	}
	switch err := json.Unmarshal(text, &link); {
	case link.Format > formatVersion:
		return link, errors.New("this guest link was made by a newer Lakeglass than the server now runs")
	case err != nil || link.Format != formatVersion:
		return link, errors.New("the server's record of this guest link is damaged")
	case time.Now().After(link.Expires):
		return link, fmt.Errorf("%w, on %s UTC; ask its sender for a new one", ErrExpired, link.Expires.UTC().Format(time.DateTime))
	}
	return link, nil
}

const (
	// An expired link's file stays this long, so that its guest is told why it no longer works.
	keptAfterExpiry = 30 * 24 * time.Hour
	// A draft of atomicfile's this old was left by a server that was killed.
	abandonedAfter = 10 * time.Minute
)

func isAbandoned(entry fs.DirEntry) bool {
	if !strings.HasPrefix(entry.Name(), atomicfile.HiddenPrefix) {
		return false
	}
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > abandonedAfter
}

// List returns the links that still work, newest first, and tidies the folder.
func (s Store) List() (links []Link, err error) {
	entries, err := os.ReadDir(string(s))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the server cannot list its guest links: %w", localfiles.Cause(err))
	}
	for _, entry := range entries {
		link, err := s.Find(strings.TrimSuffix(entry.Name(), ".json"))
		if err == nil {
			links = append(links, link)
		} else if errors.Is(err, ErrExpired) && time.Since(link.Expires) > keptAfterExpiry {
			_ = s.Revoke(link.ID) // the next listing tries again
		} else if isAbandoned(entry) {
			_ = os.Remove(filepath.Join(string(s), entry.Name()))
		}
	}
	slices.SortFunc(links, func(a, b Link) int { return b.Created.Compare(a.Created) })
	return links, nil
}

// Revoke succeeds for a link that is gone already.
func (s Store) Revoke(id string) error {
	if !idShape.MatchString(id) {
		return nil
	}
	if err := os.Remove(s.path(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the link cannot be revoked, and still works: %w", localfiles.Cause(err))
	}
	// A power cut must not bring the link back. Not every system can sync a folder.
	if folder, err := os.Open(string(s)); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}
