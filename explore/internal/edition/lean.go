//go:build lean

package edition

// Full is set in the build that has every feature.
const Full = false
