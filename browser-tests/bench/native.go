package main

import (
	"fmt"
	"strconv"
	"strings"

	"lakeglass/internal/tpch"
)

// nativeBounds is the most that our time over DuckDB's should be. Other queries run only if -only names them.
var nativeBounds = map[string]float64{"q01": 2, "q06": 2}

func (lab) compareNative() error {
	suite, err := loadTPCH()
	if err != nil {
		return err
	}
	printHead("Natively", "DuckDB", "Lakeglass", "Ours over DuckDB's", "At most")
	for _, query := range suite.Queries {
		bound := nativeBounds[query.Name]
		if !only.MatchString(query.Name) || only.String() == "" && bound == 0 {
			continue
		}
		peer, ours, err := timeNatively(query, suite.Tables)
		if err != nil {
			return fmt.Errorf("%s: %w", query.Name, err)
		}
		target := ""
		if bound > 0 {
			target = verdict(bound, ours/peer <= bound)
		}
		printRow(capitalised(query.Name), figure(peer), figure(ours), figure(ours/peer), target)
	}
	return nil
}

// timeNatively checks each of our answers, and gives the medians. The first round only warms up.
func timeNatively(query tpch.Query, tables []string) (peer, ours float64, err error) {
	var peerTimes, ourTimes []float64
	for range 1 + *rounds {
		outcome, err := timeCommand(query.SQL, tables...)
		if err == nil {
			err = query.Check(outcome.Rows)
		}
		if err != nil {
			return 0, 0, err
		}
		printed, err := runPython(*python, tpchScript, tpchScale, "--time", query.SQL)
		if err != nil {
			return 0, 0, err
		}
		theirs, err := strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)
		if err != nil {
			return 0, 0, err
		}
		peerTimes, ourTimes = append(peerTimes, theirs), append(ourTimes, outcome.Milliseconds)
	}
	return median(peerTimes[1:]), median(ourTimes[1:]), nil
}
