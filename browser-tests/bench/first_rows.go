package main

import (
	"errors"

	"lakeglass/browser-tests/internal/harness"
)

const (
	loadStep = "load and drop"
	dropStep = "drop on a page"
	// fiftyRowsHigh is the height of a window in which the grid shows 50 rows.
	fiftyRowsHigh = 1780
)

// A showing is a run that ends with rows in the document, as scripts/common.ts defines it.
type showing struct {
	run
	Columns []string
	// Loading is the time from the start of navigation until the page could take a file.
	Loading float64
	// ShownAt is when our grid had the rows, in milliseconds since 1970.
	ShownAt float64
}

// A visitor runs some work in a tab of one of the contenders.
type visitor func(work func(tab) error) error

func (f *field) loadAndDrop(path string) ([]line, error) {
	var ours []visitor
	for _, settings := range ourSettings() {
		ours = append(ours, inNew(func() (tab, error) { return f.openLakeglass(settings) }))
	}
	peer := inNew(func() (tab, error) { return f.openPeer(f.peerURL, "duckdb") })
	return f.showFirstRows(newLine(loadStep, 4), path, peer, ours, true)
}

func (f *field) drop(path string) ([]line, error) {
	hyparquet, err := f.openPeer(f.peerURL, "hyparquet")
	if err != nil {
		return nil, err
	}
	defer hyparquet.Close()
	var ours []visitor
	for _, t := range f.ours {
		ours = append(ours, t.visit)
	}
	return f.showFirstRows(newLine(dropStep, 2), path, hyparquet.visit, ours, false)
}

func (t tab) visit(work func(tab) error) error { return work(t) }

func inNew(open func() (tab, error)) visitor {
	return func(work func(tab) error) error {
		t, err := open()
		if err != nil {
			return err
		}
		return errors.Join(work(t), t.Close())
	}
}

// showFirstRows has the peer show the columns that our grid has in sight.
func (f *field) showFirstRows(result line, path string, peer visitor, ours []visitor, withLoading bool) ([]line, error) {
	// A browser compiles and caches code by how often it has run, so these short steps warm up for longer.
	const warmUps = 3
	for round := range warmUps + *rounds {
		shown := make([]showing, len(ours)+1)
		for i, visit := range ours {
			if err := visit(func(t tab) error { return t.dropOnGrid(path, &shown[i]) }); err != nil {
				return nil, err
			}
		}
		theirs := &shown[len(ours)]
		if err := peer(func(t tab) error {
			return errors.Join(t.hand(path), t.call(theirs, "showFirstRows", shown[0].Columns))
		}); err != nil {
			return nil, err
		}
		for i := range shown {
			if err := compareRows(shown[i].Rows, theirs.Rows, nil); err != nil {
				return nil, err
			}
			if withLoading {
				shown[i].Milliseconds += shown[i].Loading
			}
		}
		if round < warmUps {
			continue
		}
		result.peer = append(result.peer, theirs.Milliseconds)
		for i := range ours {
			result.record(i, shown[i].run)
		}
	}
	if *profile == "" {
		return []line{result}, nil
	}
	return []line{result}, f.traceBrowser(result.name, func() error {
		return ours[0](func(t tab) error { return t.dropOnGrid(path, new(showing)) })
	})
}

func (t tab) dropOnGrid(path string, shown *showing) error {
	if err := t.call(nil, "watchFirstRows"); err != nil {
		return err
	}
	return errors.Join(harness.Drop(t.Page, path), t.call(shown, "firstRows"))
}
