// Package edition tells the browser's two builds of the engine apart. The lean
// one, under the build tag of that name, keeps the first load small; every other build is full.
//
// Code behind "if edition.Full" is left out of the lean build by the compiler.
package edition

import "errors"

// ErrNeedsFull is the lean build's answer to a statement or a file that only the full one can take.
var ErrNeedsFull = errors.New("this needs the full engine")
