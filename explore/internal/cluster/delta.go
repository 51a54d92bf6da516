package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"lakeglass/explore/internal/source"
	"lakeglass/internal/turn"
)

// clockName says where a commit's time comes from. Spark does not say which of the table's clocks it took.
const clockName = "Spark"

// deltaTable is a Delta table up to one version. Nothing that it learns changes afterwards, so it keeps it.
type deltaTable struct {
	table
	comments map[string]string

	learning turn.Lock
	history  *source.History
	versions map[int64]*source.Snapshot
	feeds    map[[2]int64]*rawChanges
}

var (
	_ source.Versioned      = (*deltaTable)(nil)
	_ source.DistantChanges = (*deltaTable)(nil)
)

// LatestVersion takes a Delta table's quoted name.
func LatestVersion(ctx context.Context, link source.Cluster, path string) (version int64, made time.Time, err error) {
	newest, err := oneRecord(ctx, link, "DESCRIBE HISTORY "+path+newestOnly)
	return newest.number("version"), newest.time("timestamp"), err
}

func openDelta(ctx context.Context, base table, comments map[string]string) (*deltaTable, error) {
	t := &deltaTable{table: base, comments: comments, learning: turn.New(), versions: map[int64]*source.Snapshot{}, feeds: map[[2]int64]*rawChanges{}}
	stated, err := oneRecord(ctx, t.link, "DESCRIBE DETAIL "+t.path)
	if err != nil {
		return nil, err
	}
	d := &source.Detail{
		Format: "delta", ID: stated.text("id"), Name: stated.text("name"), Description: stated.text("description"),
		Created: stated.time("createdAt"), Clock: clockName, Partitions: stated.list("partitionColumns"), Clustering: stated.list("clusteringColumns"),
		Properties: stated.properties("properties"), Features: stated.list("tableFeatures"),
		ReaderVersion: int(stated["minReaderVersion"].Int), WriterVersion: int(stated["minWriterVersion"].Int),
	}
	for _, property := range d.Properties {
		if name, found := strings.CutPrefix(property.Name, "delta.constraints."); found {
			d.Constraints = append(d.Constraints, source.Property{Name: name, Value: property.Value})
		}
	}
	if d.Version, d.Modified, err = LatestVersion(ctx, t.link, t.path); err != nil {
		return nil, err
	}
	if t.latest, err = t.snapshot(ctx, t.asOf(d.Version), true, d, comments); err != nil {
		return nil, err
	}
	t.latest.Unlisted, t.latest.Totals.Bytes = int(stated.number("numFiles")), stated.number("sizeInBytes")
	t.versions[d.Version] = t.latest
	return t, nil
}

func (t *deltaTable) asOf(version int64) string {
	return t.path + " VERSION AS OF " + strconv.FormatInt(version, 10)
}

// Refresh does nothing: the session opens the table anew.
func (t *deltaTable) Refresh(context.Context) error { return nil }

func (t *deltaTable) Readable(context.Context) (string, error) { return "", errors.ErrUnsupported }

// Changes is not used, since ChangedRows takes its place.
func (t *deltaTable) Changes(context.Context, source.ChangeRequest) (*source.ChangeLog, error) {
	return nil, errors.ErrUnsupported
}

// learned returns what a map has for a key, after working it out if need be.
func learned[K comparable, V any](ctx context.Context, t *deltaTable, known map[K]*V, key K, learn func() (*V, error)) (*V, error) {
	if err := t.learning.Take(ctx); err != nil {
		return nil, err
	}
	defer t.learning.Give()
	if known[key] == nil {
		value, err := learn()
		if err != nil {
			return nil, err
		}
		known[key] = value
	}
	return known[key], nil
}

func (t *deltaTable) History(ctx context.Context) (*source.History, error) {
	if err := t.learning.Take(ctx); err != nil {
		return nil, err
	}
	defer t.learning.Give()
	if t.history != nil {
		return t.history, nil
	}
	rows, _, err := records(ctx, t.link, "DESCRIBE HISTORY "+t.path)
	if err != nil {
		return nil, err
	}
	history := &source.History{}
	for _, row := range slices.Backward(rows) {
		if row.number("version") <= t.latest.Detail.Version {
			history.Commits = append(history.Commits, commitOf(row))
		}
	}
	if history.Commits == nil {
		return nil, fmt.Errorf("%s no longer has version %d; refresh it", t.name, t.latest.Detail.Version)
	}
	t.history = history
	return history, nil
}

const dropColumns, renameColumn = "DROP COLUMNS", "RENAME COLUMN"

// Spark's history does not say what a commit touched, so these go by the name of its operation. Any other may have changed rows.
var (
	schemaOperations = []string{"ADD COLUMNS", "CHANGE COLUMN", "CHANGE COLUMNS", dropColumns, renameColumn, "REPLACE COLUMNS", "UPDATE SCHEMA"}
	quietOperations  = []string{
		"OPTIMIZE", "REORG", "VACUUM START", "VACUUM END", "SET TBLPROPERTIES", "UNSET TBLPROPERTIES", "ADD CONSTRAINT", "DROP CONSTRAINT",
		"UPGRADE PROTOCOL", "DROP FEATURE", "CLUSTER BY", "COMPUTE STATS", "ROW TRACKING BACKFILL",
	}
)

func commitOf(row record) source.Commit {
	c := source.Commit{
		Version: row.number("version"), Time: row.time("timestamp"), Clock: clockName,
		Operation: row.text("operation"), User: row.text("userName"), Engine: row.text("engineInfo"), Remark: row.text("userMetadata"),
		Parameters: row.properties("operationParameters"), Metrics: row.properties("operationMetrics"),
		RowsAdded: source.Unknown, RowsRemoved: source.Unknown, Rows: source.Unknown,
	}
	metric := func(names ...string) int64 {
		for _, name := range names {
			if n, err := strconv.ParseInt(valueOf(c.Metrics, name), 10, 64); err == nil {
				return n
			}
		}
		return source.Unknown
	}
	c.FilesAdded, c.FilesRemoved = metric("numFiles", "numAddedFiles", "numTargetFilesAdded"), metric("numRemovedFiles", "numTargetFilesRemoved")
	if valueOf(c.Parameters, "mode") == "Append" && c.Operation == "WRITE" || c.Operation == "CREATE TABLE AS SELECT" {
		c.FilesRemoved, c.RowsAdded, c.RowsRemoved = 0, metric("numOutputRows"), 0
	}
	c.SchemaChanged = slices.Contains(schemaOperations, c.Operation)
	c.DataChange = !c.SchemaChanged && !slices.Contains(quietOperations, c.Operation)
	return c
}

func spellTime(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05.999999") }

// find returns the place among the commits of the one that a point names. A time names the last one up to it, or else the first from it on.
func (t *deltaTable) find(commits []source.Commit, point source.Point, starts bool) (int, error) {
	oldest, newest := commits[0], commits[len(commits)-1]
	if !point.ByTime {
		if i := slices.IndexFunc(commits, func(c source.Commit) bool { return c.Version == point.Version }); i >= 0 {
			return i, nil
		}
		return 0, fmt.Errorf("%s has no version %d; its versions are %d to %d", t.name, point.Version, oldest.Version, newest.Version)
	}
	i := slices.IndexFunc(commits, func(c source.Commit) bool { return c.Time.After(point.Time) || starts && c.Time.Equal(point.Time) })
	switch {
	case starts && i < 0:
		return 0, fmt.Errorf("%s has no commit since %s; the latest is of %s", t.name, spellTime(point.Time), spellTime(newest.Time))
	case starts:
		return i, nil
	case i == 0:
		return 0, fmt.Errorf("%s has no version as early as %s; the oldest is of %s", t.name, spellTime(point.Time), spellTime(oldest.Time))
	case i < 0:
		return len(commits) - 1, nil
	}
	return i - 1, nil
}

func (t *deltaTable) At(ctx context.Context, point source.Point) (*source.Snapshot, error) {
	if !point.ByTime && point.Version == t.latest.Detail.Version {
		return t.latest, nil
	}
	history, err := t.History(ctx)
	if err != nil {
		return nil, err
	}
	i, err := t.find(history.Commits, point, false)
	if err != nil {
		return nil, err
	}
	commit := history.Commits[i]
	snapshot, err := learned(ctx, t, t.versions, commit.Version, func() (*source.Snapshot, error) {
		detail := *t.latest.Detail
		detail.Version, detail.Modified = commit.Version, commit.Time
		return t.snapshot(ctx, t.asOf(commit.Version), true, &detail, t.comments)
	})
	if err != nil || !point.ByTime {
		return snapshot, err
	}
	noted := *snapshot
	noted.Notices = []string{fmt.Sprintf("At %s, %s was at version %d, of %s.", spellTime(point.Time), t.name, commit.Version, spellTime(commit.Time))}
	return &noted, nil
}
