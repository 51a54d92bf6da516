package server

import (
	"fmt"
	"os"
	"regexp"
	"slices"

	"lakeglass/explore/store/s3"
	"lakeglass/internal/localfiles"
	"lakeglass/internal/s3files"
	"lakeglass/internal/tablename"
)

var (
	prefixShape = regexp.MustCompile(`^\w+://\w[\w.-]*(/[^*?]*)?$`)
	dotsInPath  = regexp.MustCompile(`/\.\.?(/|$)`)
)

// checkAllowedPaths refuses at the start what could never match a file.
func (o Options) checkAllowedPaths() error {
	for _, path := range o.AllowedPaths {
		if localfiles.IsURL(path) {
			if !s3files.IsS3(path) || !prefixShape.MatchString(path) || dotsInPath.MatchString(path) {
				return wrongOption("--allow-path %q: expected a folder or s3://BUCKET/PREFIX, without wildcards", tablename.Shown(path))
			}
		} else if info, err := os.Stat(path); err != nil {
			return fmt.Errorf("--allow-path %s: %w", path, localfiles.Cause(err))
		} else if !info.IsDir() {
			return fmt.Errorf("--allow-path %s: not a folder", path)
		}
	}
	return nil
}

func (o Options) allowedOnDisk() *localfiles.Allowed {
	return localfiles.Allow(slices.DeleteFunc(slices.Clone(o.AllowedPaths), localfiles.IsURL)...)
}

func (o Options) confinedS3() s3.Options {
	o.S3.Confined, o.S3.Allowed = true, o.AllowedPaths
	return o.S3
}
