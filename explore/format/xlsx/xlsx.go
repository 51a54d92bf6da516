// Package xlsx reads Excel workbooks, a table for each sheet.
package xlsx

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"

	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/textfile"
	"lakeglass/explore/internal/wire"
)

// New returns the workbook format, to hand to a session.
func New() source.Format { return format{} }

// format is a text format, since a sheet states neither its types nor its rows. It has no head: all is read on opening.
type format struct{}

var (
	_ source.TextFormat = format{}
	_ source.Container  = format{}
)

func (format) Name() string            { return filetype.XLSX }
func (format) Claims(name string) bool { return filetype.ByName(name).Name == filetype.XLSX }

func (format) Parts(ctx context.Context, r *source.Reader, listing source.Listing) ([]source.Part, error) {
	w, err := openWorkbook(ctx, r)
	if w == nil {
		return nil, err
	}
	defer w.close()
	if listing.Options["sheet"] != "" {
		return []source.Part{{Listing: listing}}, nil
	}
	sheets, err := w.filledSheets(ctx)
	parts := make([]source.Part, len(sheets))
	for i, s := range sheets {
		parts[i] = source.Part{Key: s.name, Listing: listing}
		parts[i].Listing.Options = source.Options{}
		maps.Copy(parts[i].Listing.Options, listing.Options)
		if parts[i].Listing.Options["sheet"] = s.name; i > 0 {
			parts[i].Suffix = s.name
		}
	}
	return parts, err
}

func (f format) Open(ctx context.Context, r *source.Reader) (source.File, error) {
	return f.Sniff(ctx, r, nil)
}

func checkOptions(options source.Options) error {
	if header := options["header"]; header != "" && header != "yes" && header != "no" {
		return fmt.Errorf("header is %q, but must be yes or no", header)
	}
	if empty := options["empty-rows"]; empty != "" && empty != "skip" && empty != "keep" {
		return fmt.Errorf("empty-rows is %q, but must be skip or keep", empty)
	}
	if _, err := strconv.ParseUint(options["skip"], 10, 31); err != nil && options["skip"] != "" {
		return fmt.Errorf("skip is %q, but must be a number of rows", options["skip"])
	}
	return nil
}

func (format) Sniff(ctx context.Context, r *source.Reader, options source.Options) (source.TextFile, error) {
	head, err := r.Head(ctx, int64(len(filetype.CompoundMagic)))
	var w *workbook
	if bytes.HasPrefix(head, []byte(filetype.CompoundMagic)) {
		return nil, errors.New("a workbook with a password, or an old .xls one, is not supported; save it as .xlsx without a password")
	} else if err == nil && filetype.IsZip(head) {
		w, err = openWorkbook(ctx, r)
	}
	if err != nil {
		return nil, err
	} else if w == nil {
		return nil, &source.ForeignError{Reason: "not an Excel workbook"}
	}
	defer w.close()
	if err := checkOptions(options); err != nil {
		return nil, err
	}
	sheets := make([]sheet, 1)
	if options["sheet"] != "" {
		sheets[0], err = w.sheet(options["sheet"])
	} else {
		sheets, err = w.filledSheets(ctx)
	}
	if err != nil {
		return nil, err
	}
	f, err := w.survey(ctx, sheets[0], options)
	if err != nil {
		return nil, err
	}
	if len(sheets) > 1 {
		f.reading.Notices = append(f.reading.Notices,
			fmt.Sprintf("only the sheet %s was read; open the workbook by itself for %s.", sheets[0].name, textfile.Listed(namesOf(sheets[1:]))))
	}
	return f, nil
}

func (format) Examine(context.Context, *source.Reader, []byte) ([]byte, error) {
	return nil, errors.ErrUnsupported
}

func (format) Reopen(data []byte) (source.File, error) {
	return newFile(decodeLayout(&wire.Reader{Data: data}), source.Reading{}), nil
}
