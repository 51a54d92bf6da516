//go:build !unix

package localfiles

import "os"

// ReadFlags opens a file for reading.
const ReadFlags = os.O_RDONLY
