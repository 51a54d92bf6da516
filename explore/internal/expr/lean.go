//go:build lean

package expr

// These families import packages that would weigh on the lean build even if nothing called them.

func hashFunctions() []function { return nil }
