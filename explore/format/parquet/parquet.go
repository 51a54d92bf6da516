// Package parquet reads Apache Parquet files.
package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"lakeglass/explore/internal/filelimit"
	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/source"
)

// New returns the Parquet format, to hand to a session.
func New() source.Format { return format{} }

type format struct{}

func (format) Name() string            { return filetype.Parquet }
func (format) Claims(name string) bool { return filetype.ByName(name).Name == filetype.Parquet }

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// The trailer is the footer's length and the magic.
	trailerSize = 8
	// Most footers fit in a tail of this size, so that one read opens the file.
	tailSize = 32 << 10
	// A large file's footer is longer, but rarely more than one part in this many.
	footerShare = 1024
)

var (
	errEmpty     = errors.New("the file is empty; it may still be being written or copied")
	errNoFooter  = errors.New("not a complete Parquet file (no footer); it may still be being written or copied")
	errEncrypted = errors.New("encrypted Parquet files are not supported; decrypt it with the tool that wrote it")
)

func damaged(cause string, args ...any) error {
	return errors.New("damaged: " + fmt.Sprintf(cause, args...))
}

func (format) Open(ctx context.Context, r *source.Reader) (source.File, error) {
	if r.Size == 0 {
		return nil, errEmpty
	}
	tail, err := r.Memory.Borrow(int(min(r.Size, max(tailSize, min(r.Size/footerShare, r.Store.RequestCost())))))
	if err != nil {
		return nil, err
	}
	defer r.Memory.Return(tail)
	if err := r.ReadAt(ctx, tail, r.Size-int64(len(tail))); err != nil {
		return nil, err
	}
	if len(tail) < len(magic)+trailerSize || string(tail[len(tail)-len(magic):]) != magic {
		return nil, whyNoFooter(ctx, r)
	}
	size := int64(binary.LittleEndian.Uint32(tail[len(tail)-trailerSize:]))
	start := r.Size - trailerSize - size
	if start < int64(len(magic)) {
		return nil, damaged("its footer is said to take %d bytes, but the file has only %d", size, r.Size)
	}
	if err := filelimit.CheckSize("its footer", size, filelimit.Footer); err != nil {
		return nil, err
	}
	if err := r.Memory.Reserve(size); err != nil {
		return nil, err
	}
	defer r.Memory.Release(size)
	footer, atHand := make([]byte, size), tail[:len(tail)-trailerSize]
	missing := max(0, len(footer)-len(atHand))
	copy(footer[missing:], atHand[max(0, len(atHand)-len(footer)):])
	if err := r.ReadAt(ctx, footer[:missing], start); err != nil {
		return nil, err
	}
	f, err := parseFooter(ctx, footer, r.Memory)
	if err != nil {
		return nil, err
	}
	return f, nil
}

// whyNoFooter tells by a file's first bytes whether it was meant to be Parquet.
func whyNoFooter(ctx context.Context, r *source.Reader) error {
	head := make([]byte, min(r.Size, int64(len(magic))))
	if err := r.ReadAt(ctx, head, 0); err != nil {
		return err
	}
	switch {
	case string(head) == encryptedMagic:
		return errEncrypted
	case strings.HasPrefix(magic, string(head)):
		return errNoFooter
	}
	return &source.ForeignError{Reason: "not a Parquet file (it neither starts nor ends with PAR1)"}
}
