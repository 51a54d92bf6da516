package scan

import (
	"context"
	"errors"
	"slices"
	"strings"

	"lakeglass/explore/internal/edition"
	"lakeglass/explore/internal/filetype"
	"lakeglass/explore/internal/source"
)

// detect opens a file in the named format or, if that is "", in the first that takes its content.
func (e *Env) detect(ctx context.Context, r *source.Reader, only string, options source.Options) (source.Format, source.File, error) {
	// Spark leaves empty parts in a folder of JSON Lines.
	if r.Size == 0 && only != filetype.JSON {
		return nil, nil, &source.ForeignError{Reason: "the file is empty; it may still be being written or copied"}
	}
	var refusal error
	for _, format := range e.Formats {
		if only != "" && format.Name() != only || filetype.IsProse(r.Object.Name) && (format.Name() == filetype.CSV || format.Name() == filetype.JSON) {
			continue
		}
		file, err := e.describe(ctx, format, r, options)
		if _, foreign := errors.AsType[*source.ForeignError](err); !foreign || only != "" {
			return format, file, err
		}
		if format.Claims(r.Object.Name) {
			refusal = err
		}
	}
	if !edition.Full {
		if err := needsFull(ctx, r, only); err != nil {
			return nil, nil, err
		}
	}
	if refusal == nil {
		refusal = &source.ForeignError{Reason: "not a table in any of these formats: " + e.formatTitles()}
	}
	return nil, nil, refusal
}

// needsFull spares the download for a file that the full build would refuse too.
func needsFull(ctx context.Context, r *source.Reader, only string) error {
	head, err := r.Head(ctx, filetype.HeadSize)
	if err != nil {
		return err
	}
	stated := filetype.ByName(r.Object.Name).Name
	if only != "" || stated != "" && stated != filetype.Parquet || filetype.MayBeTable(head) && !filetype.IsProse(r.Object.Name) {
		return edition.ErrNeedsFull
	}
	return nil
}

func (e *Env) formatTitles() string {
	var titles []string
	for _, t := range filetype.All {
		if !edition.Full || slices.ContainsFunc(e.Formats, func(f source.Format) bool { return f.Name() == t.Name }) {
			titles = append(titles, t.Title)
		}
	}
	return strings.Join(titles, ", ")
}
