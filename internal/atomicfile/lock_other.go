//go:build !linux && !darwin

package atomicfile

// lock never succeeds here, so no draft is taken for abandoned.
func lock(string) (unlock func(), locked bool) { return func() {}, false }
