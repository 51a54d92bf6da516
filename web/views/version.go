package views

import "fmt"

// versionScreen is one version: its commit, its schema and its rows.
type versionScreen struct {
	*request
	asked   string
	version int64
	log     extent
	commit  commit
	schema  schema
	rows    []versionRow
	pager   pager
}

type versionRow struct {
	cells   []Cell
	history route
}

func (s *versionScreen) title() string { return "Version " + abridged(s.asked, 20) }

func (s *versionScreen) load() (err error) {
	var ok bool
	if s.version, ok = s.versionOf(s.asked); !ok {
		return badRequest("a version is a whole number%s, not %q; the latest is %d", s.orNamed(), s.asked, s.latest.version)
	}
	if s.log, err = s.extent(); err != nil {
		return err
	}
	commits, err := s.commitsAt(s.version)
	if err != nil {
		return err
	}
	s.commit = commits[s.version]
	if s.schema, err = s.schemaAt(s.version); err != nil {
		return s.missingIfAbsent(err, s.version)
	}
	return s.loadRows()
}

func (s *versionScreen) loadRows() (err error) {
	if s.schema.rows == unknown {
		found, err := s.record("SELECT count(*) AS n FROM " + s.asOf(s.version))
		if err != nil {
			return err
		}
		s.schema.rows = found.number("n")
	}
	if s.pager, err = s.pagerOf(versionRoute(s.version), s.schema.rows, len(s.schema.fields)); err != nil {
		return err
	}
	result, err := s.ask(fmt.Sprintf("SELECT *, %s FROM %s%s", rowID(s.schema.tracksRows), s.asOf(s.version), s.pager.limit()))
	columns := s.schema.columns()
	for _, row := range result.Rows {
		cells, id := row[:len(columns)], row[len(columns)]
		s.rows = append(s.rows, versionRow{cells, rowHistory(s.version, id, nil, columns, cells)})
	}
	return err
}

func rowID(tracked bool) string { return either(tracked, "_metadata.row_id", "NULL") }
