package resolver

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"lakeglass/internal/deltalog"
	"lakeglass/share"
)

// info is the commitInfo of a section. A count is left out if it is not known.
type info struct {
	Version   int64    `json:"version"`
	Timestamp int64    `json:"timestamp,omitempty"`
	Notices   []string `json:"notices,omitempty"`
	// Files is how many the whole table has.
	Files *int64 `json:"files,omitempty"`
	// Quiet marks a commit that rewrote files but is absent from the change data feed.
	Quiet bool `json:"quiet,omitempty"`
	// FeedOnly says that commits with change data lack their added and removed files.
	FeedOnly bool `json:"feedOnly,omitempty"`
	*summary
}

func known(count int64) *int64 {
	if count < 0 {
		return nil
	}
	return &count
}

func milliseconds(when time.Time) int64 {
	if when.IsZero() {
		return 0
	}
	return when.UnixMilli()
}

// An answer is built field by field, so nothing that a provider sends can pass through unseen.
type answer struct{ bytes.Buffer }

func (a *answer) line(value any) { _ = json.NewEncoder(a).Encode(value) } // plain fields, into memory

func (a *answer) section(about info) {
	if a.Len() > 0 {
		a.WriteByte(0x1e)
	}
	a.line(map[string]info{"commitInfo": about})
}

func numbered(version int64) []byte {
	var a answer
	a.section(info{Version: version})
	return a.Bytes()
}

func (a *answer) state(s share.State) {
	a.line(deltalog.Action{Protocol: &deltalog.Protocol{
		MinReaderVersion: s.ReaderVersion, MinWriterVersion: s.WriterVersion, ReaderFeatures: s.ReaderFeatures, WriterFeatures: s.WriterFeatures,
	}})
	a.line(deltalog.Action{Metadata: &deltalog.Metadata{
		ID: s.ID, Name: s.Name, Description: s.Description, Schema: s.Schema,
		PartitionColumns: s.PartitionColumns, Configuration: s.Properties, CreatedTime: milliseconds(s.Created),
	}})
}

// files finds the sizes that the provider left out, since the engine needs them to find a footer.
func (a *answer) files(ctx context.Context, table *share.Table, files []share.File) (err error) {
	for _, f := range files {
		if f.Size == 0 {
			if f.Size, err = table.Size(ctx, f.ID); err != nil {
				return fmt.Errorf("file %s: %w", f.ID, err)
			}
		}
		file := &deltalog.File{Path: f.ID, Size: f.Size, Stats: f.Stats, BaseRowID: f.BaseRowID, RowVersion: f.RowVersion}
		if len(f.PartitionValues) > 0 {
			file.PartitionValues = make(map[string]*string, len(f.PartitionValues))
		}
		for column, value := range f.PartitionValues {
			file.PartitionValues[column] = &value
		}
		if d := f.Deletes; d != nil && d.FileID == "" {
			file.DeletionVector = &deltalog.DeletionVector{Storage: deltalog.Inline, Location: d.Inline, Size: d.Size, Cardinality: d.Rows}
		} else if d != nil {
			file.DeletionVector = &deltalog.DeletionVector{Storage: deltalog.AtPath, Location: d.FileID, Offset: &d.Offset, Size: d.Size, Cardinality: d.Rows}
		}
		a.line([...]deltalog.Action{share.Added: {Add: file}, share.Removed: {Remove: file}, share.ChangeData: {ChangeData: file}}[f.Action])
	}
	return nil
}
