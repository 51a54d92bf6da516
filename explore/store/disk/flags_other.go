//go:build !unix

package disk

import "os"

const readFlags = os.O_RDONLY
