//go:build !js

package explore_test

import (
	"testing"

	"lakeglass/explore/store/disk"
	"lakeglass/internal/tpch"
)

// As WebAssembly, these queries run among the browser's tests.
func TestTPCH(t *testing.T) {
	suite := tpch.Small(t)
	for _, s := range setups {
		t.Run(s.name, func(t *testing.T) {
			s.knobs.Small = s.knobs.Tiny
			session := s.session(t, disk.New())
			for _, table := range suite.Tables {
				if _, err := session.Open(t.Context(), "", table); err != nil {
					t.Fatal(err)
				}
			}
			for _, query := range suite.Queries {
				t.Run(query.Name, func(t *testing.T) {
					_, rows, err := queryText(t.Context(), session, query.SQL)
					if err == nil {
						err = query.Check(plainCells(rows))
					}
					if err != nil {
						t.Error(err)
					}
				})
			}
			if held := session.Reserved(); held != 0 {
				t.Errorf("closed results still hold %d bytes", held)
			}
		})
	}
}
