package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/sqltext"
)

// mostCompared is how many commits are read without a change feed, at two scans of the table each.
const mostCompared = 16

// rawChanges is a query for the rows that some commits added and removed. It has the table's
// columns as c0, c1 and so on, then kind, version and made, and a place that counts through each file.
type rawChanges struct {
	query  string
	schema []vector.Field
	// stated says that it is the table's change feed. Otherwise it has every row of each version.
	stated bool
}

func (t *deltaTable) ChangedRows(ctx context.Context, request source.ChangeRequest, net, computeUpdates bool, key func([]vector.Field) []int) (*source.Snapshot, error) {
	commits, end, err := t.commitsIn(ctx, request)
	if err != nil {
		return nil, err
	}
	raw, err := t.feed(ctx, commits)
	var notices []string
	if err == nil && !raw.stated {
		raw, notices, err = t.compared(ctx, commits, end, net)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range []string{source.ChangeType, "_commit_version", "_commit_timestamp", "_metadata"} {
		if slices.ContainsFunc(raw.schema, func(f vector.Field) bool { return strings.EqualFold(f.Name, name) }) {
			return nil, fmt.Errorf("%s has a column %s, so Spark cannot show its changes", t.name, name)
		}
	}
	q := changeQuery{rawChanges: raw, net: net, asItIs: request.Raw && raw.stated}
	if len(commits) > 0 {
		q.first = commits[0].Version
	}
	if key != nil {
		if columns := key(raw.schema); computeUpdates {
			q.key = columns
		}
	}
	if q.linksStated = raw.stated && q.key == nil && !q.asItIs && (computeUpdates || !net); computeUpdates && q.key == nil && !raw.stated && len(commits) > 0 {
		notices = append(notices, t.name+" has no change feed for these versions, so without a key an update shows as a delete and an insert.")
	}
	if request.Raw && !raw.stated && len(commits) > 0 {
		notices = append(notices, t.name+" has no change feed for these versions, so the rows that a commit only copied are left out.")
	}
	snapshot := distant(raw.schema, source.Distant{From: "(" + q.text() + ")", ShowsMetadata: true}, nil)
	snapshot.Notices = notices
	return snapshot, nil
}

// commitsIn also returns the version at which the range ends, since it may have no commit.
func (t *deltaTable) commitsIn(ctx context.Context, request source.ChangeRequest) (_ []source.Commit, end int64, err error) {
	history, err := t.History(ctx)
	if err != nil {
		return nil, 0, err
	}
	all, to := history.Commits, source.Point{Version: t.latest.Detail.Version}
	if request.To != nil {
		to = *request.To
	}
	first, err := t.find(all, request.From, true)
	if err != nil {
		return nil, 0, err
	}
	last, err := t.find(all, to, false)
	if err != nil {
		return nil, 0, err
	}
	if between := request.From.ByTime && to.ByTime && !to.Time.Before(request.From.Time); first > last && !between {
		return nil, 0, fmt.Errorf("%s: the range starts at version %d, after its end at version %d", t.name, all[first].Version, all[last].Version)
	}
	if request.From.Exclusive {
		first++
	}
	if to.Exclusive {
		last--
	}
	return all[min(first, last+1) : last+1], all[max(last, 0)].Version, nil
}

// noFeed has the classes of Delta's errors for a range that its change feed does not cover.
var noFeed = []string{"DELTA_MISSING_CHANGE_DATA", "DELTA_CHANGE_TABLE_FEED_DISABLED", "DELTA_CHANGE_DATA_FEED_INCOMPATIBLE"}

// feed returns changes that are not stated if the change feed lacks the commits. Only reading from it shows that.
func (t *deltaTable) feed(ctx context.Context, commits []source.Commit) (*rawChanges, error) {
	if len(commits) == 0 || !strings.EqualFold(valueOf(t.latest.Detail.Properties, "delta.enableChangeDataFeed"), "true") {
		return &rawChanges{}, nil
	}
	span := [2]int64{commits[0].Version, commits[len(commits)-1].Version}
	return learned(ctx, t, t.feeds, span, func() (*rawChanges, error) {
		from := fmt.Sprintf("table_changes(%s, %d, %d)", sqltext.QuoteText(t.path), span[0], span[1])
		_, schema, err := records(ctx, t.link, "SELECT * FROM "+from+" LIMIT 1")
		if err != nil && slices.ContainsFunc(noFeed, func(class string) bool { return strings.Contains(err.Error(), class) }) {
			return &rawChanges{}, nil
		} else if err != nil {
			return nil, err
		}
		schema = schema[:max(len(schema)-3, 0)]
		query := "SELECT " + renamed(schema, schema) + ", _change_type AS kind, _commit_version AS version, _commit_timestamp AS made, " +
			"monotonically_increasing_id() AS place FROM " + from
		return &rawChanges{query, schema, true}, nil
	})
}

// renamed selects the columns of a schema from a version that has some of them.
func renamed(schema, present []vector.Field) string {
	return eachColumn(schema, func(i int, field vector.Field) string {
		if vector.FieldIndex(present, field.Name) < 0 {
			return fmt.Sprintf("NULL AS c%d", i)
		}
		return fmt.Sprintf("%s AS c%d", sqltext.QuoteName(field.Name), i)
	})
}

func eachColumn(schema []vector.Field, spell func(int, vector.Field) string) string {
	items := make([]string, len(schema))
	for i, field := range schema {
		items[i] = spell(i, field)
	}
	return strings.Join(items, ", ")
}

// compared takes each commit to have removed all of the version before it and added all of its own.
func (t *deltaTable) compared(ctx context.Context, commits []source.Commit, end int64, net bool) (_ *rawChanges, notices []string, err error) {
	last, err := t.At(ctx, source.Point{Version: end})
	if err != nil {
		return nil, nil, err
	}
	if err := t.checkNames(ctx, commits, last.Schema); err != nil {
		return nil, nil, err
	}
	var sides []string
	side := func(version int64, kind string, commit source.Commit, filter string) {
		if version < 0 || err != nil {
			return
		}
		var snapshot *source.Snapshot
		if snapshot, err = t.At(ctx, source.Point{Version: version}); err == nil {
			sides = append(sides, fmt.Sprintf("SELECT %s, '%s' AS kind, %dL AS version, CAST('%s' AS timestamp) AS made FROM %s%s",
				renamed(last.Schema, snapshot.Schema), kind, commit.Version, spellTime(commit.Time), snapshot.Distant.From, filter))
		}
	}
	// This has no rows, and gives every column its type.
	side(end, "insert", source.Commit{Time: last.Detail.Modified}, " WHERE FALSE")
	changing := slices.DeleteFunc(slices.Clone(commits), func(c source.Commit) bool { return !c.DataChange })
	switch n := len(changing); {
	case n <= mostCompared:
		for _, commit := range changing {
			side(commit.Version-1, "delete", commit, "")
			side(commit.Version, "insert", commit, "")
		}
	case net:
		side(changing[0].Version-1, "delete", changing[0], "")
		side(changing[n-1].Version, "insert", changing[n-1], "")
		notices = []string{"Only the two ends of the range were compared, so each row has the version of its first or last commit."}
	default:
		err = fmt.Errorf("%s has no change feed for these versions, so each commit takes two scans of it; ask for at most %d commits, or for netChanges", t.name, mostCompared)
	}
	query := "SELECT *, monotonically_increasing_id() AS place FROM (" + strings.Join(sides, " UNION ALL ") + ")"
	return &rawChanges{query: query, schema: last.Schema}, notices, err
}

// checkNames refuses a range in which a name of the last schema meant another column, or none, when rows changed. Versions are compared by name.
func (t *deltaTable) checkNames(ctx context.Context, commits []source.Commit, last []vector.Field) error {
	changed := false
	for _, commit := range commits {
		changed = changed || commit.DataChange
		unsteady := changed && commit.Operation == renameColumn
		if changed && commit.Operation == dropColumns {
			after, err := t.At(ctx, source.Point{Version: commit.Version})
			if err != nil {
				return err
			}
			before, err := t.At(ctx, source.Point{Version: commit.Version - 1})
			if err != nil {
				return err
			}
			unsteady = slices.ContainsFunc(last, func(f vector.Field) bool {
				return vector.FieldIndex(before.Schema, f.Name) >= 0 && vector.FieldIndex(after.Schema, f.Name) < 0
			})
		}
		if unsteady {
			return fmt.Errorf("%s: version %d renamed a column or dropped one whose name came back, and Spark's versions can be compared only by name; "+
				"ask for the changes before it and after it apart", t.name, commit.Version)
		}
	}
	return nil
}
