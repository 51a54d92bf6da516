package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"lakeglass/explore/internal/exec"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/sql"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/vector"
)

type schemas map[string][]vector.Field

var errUnreadable = errors.New("damaged.parquet: no footer")

func (s schemas) Tables() []string { return slices.Collect(maps.Keys(s)) }

func (s schemas) Snapshot(_ context.Context, name string) (*source.Snapshot, error) {
	if s[name] == nil {
		return nil, errUnreadable
	}
	return &source.Snapshot{Schema: s[name], Files: []*source.DataFile{{}}}, nil
}

func (s schemas) Versioned(name string) source.Versioned {
	if name != "log" {
		return nil
	}
	return versions{schema: s[name]}
}

// versions has every version, without files.
type versions struct {
	source.Versioned
	schema []vector.Field
}

func (v versions) At(_ context.Context, point source.Point) (*source.Snapshot, error) {
	return &source.Snapshot{Schema: v.schema, Detail: &source.Detail{Version: point.Version}}, nil
}

func (v versions) Changes(_ context.Context, request source.ChangeRequest) (*source.ChangeLog, error) {
	return &source.ChangeLog{Schema: v.schema, Commits: []source.FileChanges{{Version: request.From.Version}, {Version: 2}}}, nil
}

func field(name string, t *vector.Type) vector.Field { return vector.Field{Name: name, Type: t} }

var (
	integer, text = vector.Of(vector.Int32), vector.Of(vector.String)
	testSchemas   = schemas{
		"orders": {
			field("id", vector.Of(vector.Int64)), field("email", text), field("status", text), field("qty", integer),
			field("price", vector.DecimalOf(12, 2)), field("weight", vector.Of(vector.Float64)), field("day", vector.Of(vector.Date)),
			field("ship", vector.StructOf(field("city", text), field("geo", vector.StructOf(field("lat", integer), field("lon", integer))))),
			field("items", vector.ListOf(vector.StructOf(field("sku", text)))), field("labels", vector.MapOf(text, text)),
		},
		"Names": {
			field("id", integer), field("ID", integer), field("a.b", integer), field("a", vector.StructOf(field("b", integer))),
			field("x.y", integer), field("all", integer), field("names", vector.StructOf(field("id", text), field("n", text))),
		},
		"sales.eu": {field("n", integer)},
		"damaged":  nil,
		"log":      {field("id", integer), field("a,b", text), field("_change_type", text), field("_metadata", text)},
	}
)

func TestPlans(t *testing.T) {
	testenv.Snapshots(t, "testdata/*.txt", func(statement string) string {
		plan, err := Build(t.Context(), statement, testSchemas, Engine{})
		if fault, ok := errors.AsType[*sql.Error](err); ok {
			return fmt.Sprintf("%v\nat %q", fault, statement[fault.Start:fault.End])
		} else if err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
		return strings.Join(plan.Lines(nil), "\n")
	})
}

func TestNamesAndFlags(t *testing.T) {
	plan, err := Build(t.Context(), "EXPLAIN ANALYZE SELECT ID, o.Ship.CITY, qty AS Q, qty +\n 1, count(*), labels.Key, id FROM orders o GROUP BY ALL", testSchemas, Engine{})
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"id", "city", "Q", "qty + 1", "count(*)", "Key", "id"}; !slices.Equal(plan.Names, want) {
		t.Errorf("got names %q, want %q", plan.Names, want)
	}
	if !plan.Explain || !plan.Analyze {
		t.Errorf("got %+v, want Explain and Analyze", plan)
	}
}

func TestClock(t *testing.T) {
	before := time.Now().UnixMicro()
	plan, err := Build(t.Context(), "SELECT now(), CURRENT_TIMESTAMP, current_date() = CAST(now() AS date)", testSchemas, Engine{})
	if err != nil {
		t.Fatal(err)
	}
	outputs := plan.Query.Outputs
	if now := outputs[0].Value.Int; now < before || now > time.Now().UnixMicro() || outputs[1].Value.Int != now || outputs[2].Value.Int != 1 {
		t.Errorf("got %v", outputs)
	}
}

func TestCatalogErrorsPassThrough(t *testing.T) {
	if _, err := Build(t.Context(), "SELECT * FROM damaged", testSchemas, Engine{}); !errors.Is(err, errUnreadable) {
		t.Errorf("got %v", err)
	}
}

// Each of these stands for a tree that doubles, or deepens, at every step.
func TestExpansionIsBounded(t *testing.T) {
	lateral := "SELECT qty AS a0"
	for i := range 100 {
		lateral += fmt.Sprintf(", a%d + a%d AS a%d", i, i, i+1)
	}
	nest := func(n int, before, inside, after string) string {
		return strings.Repeat(before, n) + inside + strings.Repeat(after, n)
	}
	for _, statement := range []string{
		lateral + " FROM orders",
		nest(60, "SELECT qty + qty AS qty FROM (", "TABLE orders", ")"),
		nest(60, "SELECT qty"+strings.Repeat(" + 1", 200)+" AS qty FROM (", "TABLE orders", ")"),
		"SELECT " + nest(60, "(", "qty > 0", " BETWEEN (id > 0) AND (id > 1))") + " FROM orders",
		"SELECT " + nest(60, "CASE ", "qty", " WHEN 1 THEN id WHEN 2 THEN qty END") + " FROM orders",
	} {
		if _, err := Build(t.Context(), statement, testSchemas, Engine{}); err == nil || !strings.Contains(err.Error(), "too complex") {
			t.Errorf("%.50s...: got %v", statement, err)
		}
	}
}

func wideStatements(width int) (schemas, []string) {
	var fields []vector.Field
	var names, sums, conditions, numbers []string
	for i := range width {
		name := fmt.Sprint("c", i)
		fields, names = append(fields, field(name, integer)), append(names, strings.ToUpper(name))
		sums, conditions = append(sums, "sum("+name+")"), append(conditions, name+" > 0")
		numbers = append(numbers, fmt.Sprintf("%d, %d, %d, -%d", 3*i, 3*i+1, 3*i+2, i))
	}
	list := strings.Join(names, ", ")
	return schemas{"t": fields}, []string{
		"SELECT * FROM (SELECT " + list + " FROM t) ORDER BY " + list,
		"SELECT DISTINCT * FROM t ORDER BY ALL",
		"SELECT " + list + " FROM t GROUP BY " + list,
		"SELECT " + strings.Join(sums, ", ") + " FROM t",
		"SELECT * FROM t WHERE " + strings.Join(conditions, " AND "),
		"SELECT * FROM t WHERE c0 IN (" + strings.Join(numbers, ", ") + ")",
	}
}

func TestWideStatements(t *testing.T) {
	const width = 3000
	catalog, statements := wideStatements(width)
	for _, statement := range statements {
		plan, err := Build(t.Context(), statement, catalog, Engine{})
		if err != nil {
			t.Fatalf("%.50s...: %v", statement, err)
		}
		from := plan.Query.Source
		if aggregate, ok := from.(*exec.Aggregate); ok {
			from = aggregate.Input.Source
		}
		if len(plan.Names) != width || len(from.(*exec.TableScan).Columns) != width {
			t.Errorf("%.50s...: got %d outputs of %d columns", statement, len(plan.Names), len(from.Types()))
		}
	}
}

func BenchmarkWideStatements(b *testing.B) {
	for _, width := range []int{300, 3000} {
		catalog, statements := wideStatements(width)
		for i, statement := range statements {
			b.Run(fmt.Sprintf("%d/%d", i, width), func(b *testing.B) {
				for b.Loop() {
					if _, err := Build(b.Context(), statement, catalog, Engine{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func (s schemas) Qualified() []string { return nil }

func (s schemas) Outline(ctx context.Context, name string) (*source.Snapshot, error) {
	return s.Snapshot(ctx, name)
}
