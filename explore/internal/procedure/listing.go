package procedure

import (
	"fmt"
	"strings"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// listing builds an answer column by column, within the budget.
type listing struct {
	fields  []vector.Field
	batch   *vector.Batch
	account *memory.Account
	notices []string
	err     error
}

var listedTypes = map[string]*vector.Type{"string": text, "bigint": bigint, "boolean": boolean}

func fieldsOf(schema string) (fields []vector.Field) {
	for column := range strings.SplitSeq(schema, ", ") {
		name, kind, _ := strings.Cut(column, " ")
		fields = append(fields, vector.Field{Name: name, Type: listedTypes[kind]})
	}
	return fields
}

// newListing has the columns about reads only if the call asks for those.
func (l *layout) newListing(schema, readsSchema string) *listing {
	if l.footprint != nil {
		schema += ", " + readsSchema
	}
	out := &listing{fields: fieldsOf(schema), batch: &vector.Batch{}, account: l.Files.Budget().NewAccount()}
	for _, field := range out.fields {
		out.batch.Columns = append(out.batch.Columns, vector.New(field.Type))
	}
	return out
}

// scalarOf takes nil and Unknown for NULL.
func scalarOf(value any, t *vector.Type) vector.Scalar {
	switch value := value.(type) {
	case string:
		return vector.StringOf(strings.ToValidUTF8(value, "\uFFFD"))
	case bool:
		return vector.BooleanOf(value)
	case int:
		return count(int64(value))
	case int64:
		return count(value)
	}
	return vector.NullOf(t)
}

func orNull(value string) any {
	if value == "" {
		return nil
	}
	return value
}

// add takes a value for each column, and drops those about reads if there are no such columns.
func (out *listing) add(values ...any) {
	if out.err != nil {
		return
	}
	for i, column := range out.batch.Columns {
		column.Append(scalarOf(values[i], column.Type))
	}
	out.batch.Len++
	if out.batch.Len%1024 == 0 {
		out.measure()
	}
}

func (out *listing) measure() {
	if err := out.account.Hold(out.batch.Memory()); err != nil {
		out.err = fmt.Errorf("so many rows are %w; ask for one file or column", err)
	}
}

func (out *listing) close() { out.account.Close() }

func (out *listing) answerUnless(err error) (*source.Answer, error) {
	if err != nil {
		return nil, err
	}
	return out.answer()
}

func (out *listing) answer() (*source.Answer, error) {
	return &source.Answer{Fields: out.fields, Batch: out.batch, Notices: out.notices}, out.err
}
