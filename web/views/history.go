package views

import (
	"fmt"
	"slices"

	"lakeglass/internal/sqltext"
)

// historyScreen lists commits, newest first.
type historyScreen struct {
	*request
	log        extent
	chart      chart
	operations []string
	clocks     []string
	commits    []commit
	pager      pager
	// marked is the version that was looked for.
	marked int64
}

// A commitFilter is a value of the parameter "show".
type commitFilter struct{ value, label, condition string }

var commitFilters = []commitFilter{
	{"", "All commits", ""},
	{"rows", "Changed rows", "dataChange"},
	{"schema", "Changed the schema", "schemaChanged"},
}

func (s *historyScreen) title() string { return "History" }

func (s *historyScreen) load() (err error) {
	if s.log, err = s.extent(); err != nil || s.log.commits == 0 {
		return err
	}
	if s.operations, err = s.distinct("operation"); err != nil {
		return err
	}
	if s.clocks, err = s.distinct("clock"); err != nil {
		return err
	}
	if s.chart, err = s.chartFrom(s.log.first); err != nil {
		return err
	}
	return s.loadPage()
}

func (s *historyScreen) distinct(column string) ([]string, error) {
	result, err := s.ask("SELECT DISTINCT " + column + s.history(column+" <> ''") + " ORDER BY 1")
	return each(result.Rows, func(row []Cell) string { return row[0].Text }), err
}

func (s *historyScreen) loadPage() (err error) {
	show, operation := s.param("show"), s.params.Get("operation")
	at := slices.IndexFunc(commitFilters, func(f commitFilter) bool { return f.value == show })
	if at < 0 {
		return badRequest("show must be rows or schema, not %q", show)
	}
	listed := s.history(commitFilters[at].condition, either(operation == "", "", "operation = "+sqltext.QuoteText(operation)))
	if s.marked, err = s.versionParam("at", unknown); err != nil {
		return err
	}
	if s.marked != unknown && !s.lists(s.log, s.marked) {
		return fmt.Errorf("%w; the log has versions %d to %d", noSuchVersion(s.marked), s.log.oldest, s.atPosition(s.newest))
	}
	counts, err := s.record(fmt.Sprintf("SELECT count(*) AS listed, count_if(position > %d) AS newer%s", s.position(s.marked), listed))
	if err != nil {
		return err
	}
	if s.pager, err = s.pagerOf(historyRoute.with("show", show).with("operation", operation), counts.number("listed"), 1); err != nil {
		return err
	}
	if s.marked != unknown {
		s.pager.page = min(counts.number("newer")/s.pager.size+1, s.pager.pages())
	}
	records, err := s.records("SELECT *" + listed + " ORDER BY position DESC" + s.pager.limit())
	s.commits = each(records, commitOf)
	return err
}

func (s *historyScreen) summary() string {
	if s.log.commits <= 0 {
		return ""
	}
	text := counted(s.log.commits, "commit") + ", newest first."
	// Such a history has a notice of why it starts late.
	if slices.Contains(s.clocks, "provider") {
		return text + " Times are UTC. A provider does not say what each commit was, or who made it."
	}
	if s.before(s.log.oldest) != unknown {
		text += fmt.Sprintf(" The log no longer has those before version %d.", s.log.oldest)
	}
	if len(s.clocks) == 1 {
		return text + " Times are UTC, by " + s.clocks[0] + "."
	}
	return text + " Times are UTC."
}
