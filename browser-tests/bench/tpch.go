package main

import (
	"fmt"

	"lakeglass/internal/tpch"
)

const (
	tpchScale  = "1"
	tpchScript = "internal/tpch/reference.py"
)

func loadTPCH() (tpch.Suite, error) {
	if suite, err := tpch.Load(tpchScale); err == nil {
		return suite, nil
	}
	if _, err := runPython(*python, tpchScript, tpchScale); err != nil {
		return tpch.Suite{}, err
	}
	return tpch.Load(tpchScale)
}

// compareTPCH runs the queries in a row, on tables that are opened once in each round.
func (l lab) compareTPCH() error {
	suite, err := loadTPCH()
	if err != nil {
		return err
	}
	var statements []statement
	for _, query := range suite.Queries {
		if only.MatchString(query.Name) {
			statements = append(statements, statement{query.Name, 0, query.SQL, query.SQL, func(got rows) error { return query.Check(got) }})
		}
	}
	if len(statements) == 0 {
		return nil
	}
	return l.withField(func(f *field) error {
		if err := f.duckDB.hand(suite.Tables...); err != nil {
			return err
		}
		if err := f.duckDB.call(nil, "loadAsViews"); err != nil {
			return err
		}
		for _, s := range statements {
			if err := f.duckDB.call(nil, "time", s.theirs); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
		lines, err := f.takeTurns("TPC-H", suite.Tables, statements)
		if err != nil {
			return err
		}
		table := sheet{title: "TPC-H"}
		table.add(lines...)
		table.addMean(1)
		return nil
	})
}
