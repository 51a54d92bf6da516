package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"lakeglass/internal/localfiles"
	"lakeglass/share"
)

const sharingFlagsUsage = `  --state-dir DIR         where the cache of downloads and guest links are kept (default: the user's own folders)
  --cache MODE            keep (default), temporary (removed at exit) or off
  --cache-size SIZE       the most that the cache keeps (default 2GiB)
  --async-queries         poll a provider for its answers, which spares very large tables a timeout
` + remoteFlagsUsage

// sharingFlags are those of every command that may read a shared table or a URL.
type sharingFlags struct {
	remote          remoteFlags
	stateDir, cache string
	cacheSize       int64
	async           bool
}

func (s *sharingFlags) define(flags *flag.FlagSet) {
	s.remote.define(flags)
	flags.StringVar(&s.stateDir, "state-dir", "", "")
	flags.Func("cache", "", func(mode string) error {
		if s.cache = mode; !slices.Contains([]string{"keep", "temporary", "off"}, mode) {
			return errors.New("expected keep, temporary or off")
		}
		return nil
	})
	flags.Func("cache-size", "", func(size string) (err error) {
		s.cacheSize, err = parseSize(size)
		return err
	})
	flags.BoolVar(&s.async, "async-queries", false, "")
}

// folder is empty if neither the flag nor the system names one.
func (s *sharingFlags) folder(usual func() (string, error)) string {
	if parent, err := usual(); err == nil && s.stateDir == "" {
		return filepath.Join(parent, "lakeglass")
	}
	return s.stateDir
}

// client returns the options for reading shared tables, and what to call when that is over.
func (s *sharingFlags) client(stderr io.Writer) (options share.Options, done func(), err error) {
	options = share.Options{Async: s.async}
	folder := s.folder(os.UserCacheDir)
	if s.cache == "off" || folder == "" && s.cache == "" {
		return options, func() {}, nil
	} else if folder == "" {
		return options, nil, wrongCall("this user has no cache folder; name one with --state-dir")
	}
	warn := func(err error) {
		say(stderr, "the cache in %s cannot keep what is downloaded (%v); going on without that", folder, localfiles.Cause(err))
	}
	options.Cache, err = share.OpenCache(filepath.Join(folder, "cache"), share.CacheOptions{Size: s.cacheSize, Temporary: s.cache == "temporary", OnFault: warn})
	if err != nil {
		return options, nil, fmt.Errorf("cannot make a temporary cache: %w", err)
	}
	return options, func() {
		if err := options.Cache.Close(); err != nil {
			say(stderr, "the temporary cache was not removed: %v", err)
		}
	}, nil
}
