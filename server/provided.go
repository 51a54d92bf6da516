package server

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"lakeglass/internal/atomicfile"
	"lakeglass/internal/livetable"
	"lakeglass/internal/localfiles"
	"lakeglass/internal/provider"
	"lakeglass/share"
)

// tokenPrefix tells the profiles that this server wrote from those of other providers.
const tokenPrefix = "lakeglass_"

// provided is a provider, and the profile by which this server reads it like any other.
type provided struct {
	*provider.Provider
	folders []provider.Folder
	token   string
	profile *profile
	stop    func()
}

var sharedName = regexp.MustCompile(`^[^\x00-\x20\x7f./]{1,255}$`)

func provide(options Options, allowed *localfiles.Allowed) (*provided, error) {
	var folders []provider.Folder
	for _, table := range options.Provide {
		path, err := filepath.Abs(table.Dir)
		if err == nil {
			_, err = os.Stat(path)
		}
		switch {
		case !sharedName.MatchString(table.Name):
			return nil, wrongOption("--provide %q: a table's name may have no space, dot or slash", table.Name)
		case slices.ContainsFunc(folders, func(f provider.Folder) bool { return strings.EqualFold(f.Name, table.Name) }):
			return nil, wrongOption("--provide: the name %q is used twice", table.Name)
		case localfiles.IsURL(table.Dir):
			return nil, wrongOption("--provide %s: only a Delta table on this machine can be provided, not one at a URL or in S3", table.Name)
		case err != nil:
			return nil, fmt.Errorf("%s: %w", table.Dir, localfiles.Cause(err))
		case !hasLog(path):
			return nil, fmt.Errorf("%s: only a Delta table can be provided, and this has no _delta_log", table.Dir)
		}
		folders = append(folders, provider.Folder{Name: table.Name, Path: path})
	}
	token, err := tokenIn(options.WriteProfile)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.WriteProfile, err)
	}
	return startProvider(folders, token, options.Sharing.Cache, allowed)
}

// tokenIn keeps the token of a profile that an earlier run wrote, so that its recipients outlast a restart.
func tokenIn(path string) (string, error) {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && (!info.Mode().IsRegular() || info.Size() == 0) {
		return tokenPrefix + rand.Text(), nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return "", localfiles.Cause(err)
	}
	var written struct{ BearerToken string }
	if json.Unmarshal(text, &written) != nil || !strings.HasPrefix(written.BearerToken, tokenPrefix) {
		return "", errors.New("this is not a profile that Lakeglass wrote, so --write-profile leaves it alone")
	}
	return written.BearerToken, nil
}

func provideToGuests(tables []*livetable.Table, allowed *localfiles.Allowed) (*provided, error) {
	var folders []provider.Folder
	for _, table := range tables {
		folders = append(folders, provider.Folder{Name: table.Name, Path: table.Location})
	}
	return startProvider(folders, rand.Text(), nil, allowed)
}

func startProvider(folders []provider.Folder, token string, cache *share.Cache, allowed *localfiles.Allowed) (_ *provided, err error) {
	p := &provided{Provider: provider.New(token, folders, allowed), folders: folders, token: token, profile: &profile{name: provider.Share}}
	for _, folder := range folders {
		p.profile.only = append(p.profile.only, providedName(folder))
	}
	p.profile.client, p.stop, err = p.Client(cache)
	return p, err
}

func providedName(folder provider.Folder) share.Name {
	return share.Name{Share: provider.Share, Schema: provider.Schema, Table: folder.Name}
}

// folderWhere may be called on nil.
func (p *provided) folderWhere(matches func(provider.Folder) bool) (provider.Folder, bool) {
	if p != nil {
		if at := slices.IndexFunc(p.folders, matches); at >= 0 {
			return p.folders[at], true
		}
	}
	return provider.Folder{}, false
}

// writeProfile leaves a file that is up to date alone, so that a full disk does not stop a restart.
func (p *provided) writeProfile(path, origin string) (err error) {
	text := provider.Profile(origin, p.token)
	if info, statErr := os.Stat(path); statErr != nil {
		err = writePrivate(path, text)
	} else if !info.Mode().IsRegular() || !holds(path, text) {
		err = atomicfile.WriteBytes(path, text)
	}
	if err != nil {
		return fmt.Errorf("%s: the profile cannot be saved: %w", path, localfiles.Cause(err))
	}
	return nil
}

func holds(path string, text []byte) bool {
	content, err := os.ReadFile(path)
	return err == nil && bytes.Equal(content, text)
}

// writePrivate makes a file that only this user may read. A file that atomicfile replaces keeps its permissions.
func writePrivate(path string, text []byte) error {
	draft, err := os.CreateTemp(filepath.Dir(path), atomicfile.HiddenPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(draft.Close(), atomicfile.WriteBytes(draft.Name(), text)); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// close may be called on nil.
func (p *provided) close() {
	if p != nil && p.stop != nil {
		p.stop()
		p.Close()
	}
}
