package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"time"
)

var (
	oneWorker = flag.Bool("one-worker", true, "also time Lakeglass with one worker, in the speed and tpch parts")
	chartPath = flag.String("chart", "", "draw the speed part's ratios in this SVG `file`")
)

const meanTarget = 3

// A field holds the contenders' tabs. They stay open throughout, so their code stays compiled.
type field struct {
	lab
	peerURL string
	duckDB  tab
	// ours has a tab for each of ourSettings.
	ours []tab
}

// ourSettings are the page's queries: all workers, and then one.
func ourSettings() []string {
	if *oneWorker {
		return []string{"", "?workers=1"}
	}
	return []string{""}
}

func (l lab) withField(work func(*field) error) (err error) {
	peers := servePeers()
	defer peers.Close()
	f := &field{lab: l, peerURL: peers.URL}
	if f.duckDB, err = l.openPeer(peers.URL, "duckdb"); err != nil {
		return err
	}
	defer f.duckDB.Close()
	for _, settings := range ourSettings() {
		t, err := l.openLakeglass(settings)
		if err != nil {
			return err
		}
		defer t.Close()
		f.ours = append(f.ours, t)
	}
	return work(f)
}

func (l lab) compareSpeed() error {
	l.windowHeight = fiftyRowsHigh
	return l.withField(func(f *field) error {
		var sheets []*sheet
		for _, data := range datasets {
			s := &sheet{title: data.label}
			if err := f.compareOn(data, s); err != nil {
				return err
			}
			sheets = append(sheets, s)
		}
		if *chartPath == "" {
			return nil
		}
		return writeChart(*chartPath, sheets)
	})
}

// A trial times one or more rows of the table together.
type trial struct {
	names []string
	run   func(path string) ([]line, error)
}

func (f *field) trials(data dataset) []trial {
	trials := []trial{
		{[]string{loadStep}, f.loadAndDrop},
		{[]string{dropStep}, f.drop},
	}
	for _, sitting := range data.sittings() {
		next := trial{run: func(path string) ([]line, error) { return f.ask(data.label, path, sitting) }}
		for _, q := range sitting {
			next.names = append(next.names, q.name)
		}
		trials = append(trials, next)
	}
	return append(trials, trial{[]string{profileStep}, func(path string) ([]line, error) { return f.summarize(data.label, path) }})
}

func (f *field) compareOn(data dataset, s *sheet) error {
	all := f.trials(data)
	chosen := slices.DeleteFunc(slices.Clone(all), func(t trial) bool {
		return !slices.ContainsFunc(t.names, func(name string) bool { return only.MatchString(data.label + " " + name) })
	})
	if len(chosen) == 0 {
		return nil
	}
	path, err := dataFile(data.table)
	if err == nil {
		err = errors.Join(f.duckDB.hand(path), f.duckDB.call(nil, "loadAsViews"))
	}
	if err != nil {
		return err
	}
	for _, t := range chosen {
		lines, err := t.run(path)
		if err != nil {
			return fmt.Errorf("%s %s: %w", data.label, t.names[0], err)
		}
		s.add(lines...)
	}
	if len(chosen) == len(all) {
		s.addMean(meanTarget)
	}
	return nil
}

// ask has DuckDB's answers made first, which also warms it up.
func (f *field) ask(file, path string, sitting []question) ([]line, error) {
	var statements []statement
	for _, q := range sitting {
		reference := q.reference
		if reference == "" {
			reference = q.sql
		}
		var want rows
		if err := f.duckDB.call(&want, "answer", reference); err != nil {
			return nil, err
		}
		statements = append(statements, statement{q.name, q.target, q.sql, q.sql, func(got rows) error { return compareRows(got, want, q.averages) }})
	}
	return f.takeTurns(file, []string{path}, statements)
}

const profileStep = "profile"

func (f *field) summarize(file, path string) ([]line, error) {
	const summarize = "SUMMARIZE SELECT * FROM t"
	var want summary
	if err := f.duckDB.call(&want, "text", summarize); err != nil {
		return nil, err
	}
	return f.takeTurns(file, []string{path}, []statement{{profileStep, 2, want.sql(), summarize, want.check}})
}

// A statement is a question as each side is asked it.
type statement struct {
	name         string
	target       float64
	ours, theirs string
	check        func(rows) error
}

// takeTurns gives a line for each statement. DuckDB must be warm already.
func (f *field) takeTurns(title string, paths []string, statements []statement) ([]line, error) {
	if err := f.warmUp(paths, statements); err != nil {
		return nil, err
	}
	lines := linesFor(statements)
	for range *rounds {
		if err := f.playRound(paths, statements, lines); err != nil {
			return nil, err
		}
	}
	if *profile == "" {
		return lines, nil
	}
	return lines, f.profileEach(title, paths, statements)
}

func linesFor(statements []statement) []line {
	lines := make([]line, len(statements))
	for i, s := range statements {
		lines[i] = newLine(s.name, s.target)
	}
	return lines
}

// warmUp gives short steps more rounds, on both sides: the browser optimises code by how long it has run.
func (f *field) warmUp(paths []string, statements []statement) error {
	const enough, mostRounds = 2 * time.Second, 5
	start := time.Now()
	for _, t := range f.ours {
		if _, err := t.sit(paths, statements); err != nil {
			return err
		}
	}
	for i := 0; i < mostRounds && time.Since(start) < enough; i++ {
		if err := f.playRound(paths, statements, linesFor(statements)); err != nil {
			return err
		}
	}
	return nil
}

func (f *field) playRound(paths []string, statements []statement, lines []line) error {
	for i, s := range statements {
		var outcome run
		if err := f.duckDB.call(&outcome, "time", s.theirs); err != nil {
			return err
		}
		lines[i].peer = append(lines[i].peer, outcome.Milliseconds)
	}
	for contender, t := range f.ours {
		outcomes, err := t.sit(paths, statements)
		if err != nil {
			return err
		}
		for i, outcome := range outcomes {
			lines[i].record(contender, outcome)
		}
	}
	return nil
}

// profileEach profiles the last of our tabs, whose work is spread over the fewest workers.
func (f *field) profileEach(title string, paths []string, statements []statement) error {
	t := f.ours[len(f.ours)-1]
	if err := t.openTables(paths); err != nil {
		return err
	}
	for _, s := range statements {
		label := title + " " + s.name
		fmt.Printf("\n%s\n", label)
		if err := f.profileWorkers(t, label, func() error { return t.call(nil, "timeAlone", s.ours) }); err != nil {
			return err
		}
	}
	return t.call(nil, "closeAlone")
}

// openTables opens files anew, and so with nothing cached, on an engine with no grid. A single one is called t.
func (t tab) openTables(paths []string) error {
	if err := t.hand(paths...); err != nil {
		return err
	}
	return t.call(nil, "openAlone")
}

// sit opens the files, and times and checks each statement in turn.
func (t tab) sit(paths []string, statements []statement) ([]run, error) {
	if err := t.openTables(paths); err != nil {
		return nil, err
	}
	outcomes := make([]run, len(statements))
	for i, s := range statements {
		err := t.call(&outcomes[i], "timeAlone", s.ours)
		if err == nil {
			err = s.check(outcomes[i].Rows)
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", s.name, err), t.call(nil, "closeAlone"))
		}
	}
	return outcomes, t.call(nil, "closeAlone")
}
