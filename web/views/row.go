package views

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"sort"
	"strings"
)

// A link to a row's history carries this much of its values, enough to find it again.
const (
	mostLinkedColumns = 32
	longestLinkedText = 200
)

// rowHistory names a row of a version by its key, or else its id, or else its values.
func rowHistory(version int64, id Cell, key []string, columns []Column, cells []Cell) route {
	params := url.Values{"version": {digits(version)}}
	if len(key) > 0 {
		params["key"] = key
	} else if !id.Null {
		params.Set("id", id.Text)
		return route{rowRoute.section, params}
	}
	linked := 0
	for i, c := range columns {
		brief := linked < mostLinkedColumns && len(cells[i].Text) <= longestLinkedText
		// The last column is taken whatever its length, if nothing else would name the row.
		if slices.Contains(key, c.Name) || len(key) == 0 && (brief || linked == 0 && i == len(columns)-1) {
			linked++
			if cells[i].Null {
				params.Add("null", c.Name)
			} else {
				params.Set("is."+c.Name, cells[i].Text)
			}
		}
	}
	return route{rowRoute.section, params}
}

// rowScreen is each commit that touched one row.
type rowScreen struct {
	*request
	// The row was found in schema's version, with these cells.
	schema schema
	cells  []Cell
	id     Cell
	keys   keyPicker

	feed    feed
	filter  string
	changes []change
	commits map[int64]commit
	pager   pager
	// followed is set once the changes are known.
	followed bool
}

func (s *rowScreen) title() string { return "Row history" }

func (s *rowScreen) load() error {
	version, err := s.versionParam("version", s.latest.version)
	if err != nil {
		return err
	}
	if s.schema, err = s.schemaAt(version); err != nil {
		return s.missingIfAbsent(err, version)
	}
	if err := s.find(); err != nil {
		return err
	}
	// A row of another branch is followed along that branch.
	if tip := s.tip(version, s.latest.version); tip != s.latest.version {
		if s.latest, err = s.detailOf(s.asOf(tip)); err != nil {
			return err
		}
		s.notify(fmt.Sprintf("The latest version does not descend from this one, so the row is followed up to version %d.", tip))
	}
	s.keys = keyPicker{columns: s.schema.columns(), tracked: s.schema.tracksRows && s.latest.tracksRows, own: s.schema.key}
	if err := s.keys.choose(s.params["key"]); err != nil {
		return err
	}
	if !s.keys.tracked && len(s.keys.own) == 0 {
		s.suggestKeys(&s.keys, version)
	}
	// The form sends an empty key, to say that none is wanted.
	if len(s.keys.unique) > 0 && !s.params.Has("key") {
		s.keys.chosen = s.keys.unique[:1]
		if err = s.follow(); err == nil {
			return nil
		}
		s.notify(fmt.Sprintf("The row cannot be followed by %s: %v", s.keys.chosen[0], err))
		s.keys.chosen = nil
	}
	return s.follow()
}

// find reads the row that the parameters name.
func (s *rowScreen) find() error {
	conditions, err := s.conditions()
	if err != nil {
		return err
	}
	result, err := s.ask(fmt.Sprintf("SELECT %s, * FROM %s%s LIMIT 2", rowID(s.schema.tracksRows), s.asOf(s.schema.version), where(conditions...)))
	if err != nil {
		return err
	}
	if len(result.Rows) == 0 {
		return statusError{statusNotFound, fmt.Errorf("version %d has no such row", s.schema.version)}
	}
	if len(result.Rows) > 1 {
		s.notify("Several rows have these values. This is the first of them.")
	}
	s.id, s.cells = result.Rows[0][0], result.Rows[0][1:]
	return nil
}

func (s *rowScreen) conditions() (conditions []string, err error) {
	id, err := s.numberParam("id", unknown)
	if err != nil {
		return nil, err
	}
	if id != unknown {
		conditions = append(conditions, "_metadata.row_id = "+digits(id))
	}
	columns := s.schema.columns()
	// A link from a range of changes has the columns of its last version, which this one may lack.
	for _, name := range s.params["null"] {
		if at := findColumn(columns, name); at >= 0 {
			conditions = append(conditions, columns[at].equals(Cell{Null: true}))
		}
	}
	for _, param := range slices.Sorted(maps.Keys(s.params)) {
		name, isValue := strings.CutPrefix(param, "is.")
		if at := findColumn(columns, name); isValue && at >= 0 {
			conditions = append(conditions, columns[at].equals(Cell{Text: s.params.Get(param)}))
		} else if isValue {
			s.notify(fmt.Sprintf("Version %d has no column %q, so its value was not used.", s.schema.version, name))
		}
	}
	if len(conditions) == 0 {
		return nil, badRequest("no row is named; give id=ROW_ID, or is.COLUMN=VALUE for some of its columns")
	}
	return conditions, nil
}

func (s *rowScreen) byID() bool { return s.keys.tracked && len(s.keys.chosen) == 0 }

// follow searches as far back as the table allows.
func (s *rowScreen) follow() (err error) {
	s.feed = feed{request: s.request, to: versionBound(s.latest.version).sql, mode: everyCommit}
	if err := s.identify(); err != nil {
		return err
	}
	log, err := s.extent()
	if err != nil {
		return err
	}
	base, reason := log.firstReadable, "earlier versions can no longer be read"
	if s.byID() {
		if tracked := s.firstTracked(base); !s.leadsTo(tracked, base) {
			base, reason = tracked, "rows had no ids before; pick a key to go further back"
		}
	}
	err = s.search(base, reason)
	if err != nil && log.lastSchemaChange != unknown && !s.leadsTo(log.lastSchemaChange, base) && s.feed.columns == nil {
		return s.search(log.lastSchemaChange, err.Error())
	}
	return err
}

// identify sets the condition that picks the row from the changes, which have the latest version's columns.
func (s *rowScreen) identify() error {
	if s.byID() {
		s.filter = "_metadata.row_id = " + digits(s.id.number())
		return nil
	}
	latest, err := s.schemaAt(s.latest.version)
	if err != nil {
		return err
	}
	var conditions []string
	for i, f := range s.schema.fields {
		now, kept := latest.twin(f)
		isKey := slices.Contains(s.keys.chosen, f.Name)
		if isKey && !kept {
			return fmt.Errorf("the column %s has since been dropped", f.Name)
		}
		if isKey {
			s.feed.key = append(s.feed.key, now.Name)
		}
		// A value of another type may read differently.
		if isKey || len(s.keys.chosen) == 0 && kept && now.Type == f.Type {
			conditions = append(conditions, now.equals(s.cells[i]))
		}
	}
	if len(conditions) == 0 {
		return errors.New("none of this row's columns is in the latest version, so it cannot be followed")
	}
	s.filter = strings.Join(conditions, " AND ")
	return nil
}

// firstTracked finds the version in which rows got their ids.
func (s *rowScreen) firstTracked(first int64) int64 {
	count, nth := s.stretch(first, s.schema.version)
	tracks := func(i int) bool {
		d, err := s.detailOf(s.asOf(nth(i)))
		return err == nil && d.tracksRows
	}
	if tracks(0) {
		return first
	}
	return nth(sort.Search(count-1, tracks))
}

// search reads the row's changes since version base.
func (s *rowScreen) search(base int64, reason string) error {
	if first := s.commitAfter(base); s.leadsTo(first, s.latest.version) {
		s.feed.from = versionBound(first).sql
		if err := s.readChanges(); err != nil {
			return err
		}
	}
	if s.before(base) != unknown {
		s.notify(fmt.Sprintf("Only the commits after version %d were searched: %s.", base, reason))
	}
	s.followed = true
	return nil
}

func (s *rowScreen) readChanges() error {
	if err := s.feed.open(); err != nil {
		return err
	}
	_, total, err := s.feed.tallies(s.filter)
	if err != nil {
		return err
	}
	if s.pager, err = s.pagerOf(route{rowRoute.section, s.params}.with("page"), total.changes, len(s.feed.columns)); err != nil {
		return err
	}
	if s.changes, err = s.feed.page(s.filter, s.pager); err != nil {
		return err
	}
	s.commits, err = s.commitsAt(each(s.changes, func(c change) int64 { return c.version })...)
	return err
}

func (s *rowScreen) method() string {
	switch {
	case s.byID():
		return "Followed by its row id, " + s.id.Text + "."
	case len(s.keys.chosen) > 0:
		return "Followed by " + s.keys.summary() + "."
	default:
		return "Followed by its values, so an update shows as the row's end or beginning. Pick a key to follow it through updates."
	}
}

// sameRow is the parameters that name the row, for a form that changes only the key.
func (s *rowScreen) sameRow() route {
	return route{rowRoute.section, s.params}.with("key").with("page").with("version", digits(s.schema.version))
}

func (s *rowScreen) commitLink(version int64) route {
	if s.byID() {
		return commitRoute(version)
	}
	return commitRoute(version).with("key", s.feed.key...)
}
