// Package vortex reads Vortex files.
package vortex

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/source"
)

// New returns the Vortex format, to hand to a session.
func New() source.Format { return format{} }

type format struct{}

func (format) Name() string { return filetype.Vortex }

func (format) Claims(name string) bool { return filetype.ByName(name).Name == filetype.Vortex }

const (
	magic          = "VTXF"
	preStableMagic = "VRTX"
	stableVersion  = 1
	// The trailer is the version, the postscript's length and the magic.
	trailerSize = 8
	// The format promises that the postscript lies in a tail of this size. Most footers do too.
	tailSize = 64 << 10
)

var (
	errNoFooter  = errors.New("not a complete Vortex file (no footer); it may still be being written or copied")
	errPreStable = errors.New("written by a Vortex release from before the format was stable (0.36); read it with that release and write it again")
)

func (format) Open(ctx context.Context, r *source.Reader) (_ source.File, err error) {
	tail, err := r.Memory.Borrow(int(min(r.Size, tailSize)))
	if err != nil {
		return nil, err
	}
	defer r.Memory.Return(tail)
	if err := r.ReadAt(ctx, tail, r.Size-int64(len(tail))); err != nil {
		return nil, err
	}
	if len(tail) < len(magic)+trailerSize || string(tail[len(tail)-len(magic):]) != magic {
		return nil, whyNoFooter(ctx, r, tail)
	}
	trailer := tail[len(tail)-trailerSize:]
	if version := binary.LittleEndian.Uint16(trailer); version != stableVersion {
		return nil, fmt.Errorf("version %d of the Vortex format is not supported, only version %d", version, stableVersion)
	}
	defer catch(&err)
	end, size := len(tail)-trailerSize, int(binary.LittleEndian.Uint16(trailer[2:]))
	need(size <= end, "its postscript is longer than the file")
	return parseFooter(r, readFooter(ctx, r, rootTable(tail[end-size:end]), tail)), nil
}

// whyNoFooter tells by a file's ends whether it was meant to be Vortex.
func whyNoFooter(ctx context.Context, r *source.Reader, tail []byte) error {
	head := make([]byte, min(r.Size, int64(len(magic))))
	if err := r.ReadAt(ctx, head, 0); err != nil {
		return err
	}
	switch {
	case string(head) == magic:
		return errNoFooter
	case strings.HasSuffix(string(tail[max(len(tail)-len(magic), 0):]), preStableMagic) && !isText(tail):
		return errPreStable
	}
	return &source.ForeignError{Reason: "not a Vortex file (it neither starts nor ends with VTXF)"}
}

// isText tells a text file whose last word is VRTX from a trailer, whose version has a zero byte.
func isText(tail []byte) bool {
	return !strings.Contains(string(tail[max(len(tail)-trailerSize, 0):]), "\x00")
}
