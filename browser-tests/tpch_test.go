package browser_test

import (
	"testing"

	"lakeglass/internal/tpch"
)

func TestTPCH(t *testing.T) {
	suite := tpch.Small(t)
	b := newTab(t)
	b.drop(suite.Tables...)
	b.eval(nil, `async (count) => {
		while ((await lakeglass.query("SHOW TABLES")).rows.length < count) {
			await new Promise(requestAnimationFrame)
		}
	}`, len(suite.Tables))
	for _, query := range suite.Queries {
		if err := query.Check(b.query(query.SQL).Rows); err != nil {
			t.Errorf("%s: %v", query.Name, err)
		}
	}
}
