package sparktest

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"lakeglass/explore/records"
	"lakeglass/internal/sqltext"
)

func (s *Server) execute(streaming context.Context, r *request, open *session, reply func(object) error) error {
	root, statement, binds := r.Plan.Root, Statement{Values: map[string]any{}}, true
	if input := r.Plan.Command.SQLCommand.Input; input.SQL != nil {
		root, statement.Command = input, true
	} else if binds = root.WithRelations != nil; binds {
		root = root.WithRelations.Root
	}
	statement.SQL = root.SQL.Query
	for name, argument := range root.SQL.NamedArguments {
		if statement.Values[name] = nil; argument.Literal.String != nil {
			statement.Values[name] = *argument.Literal.String
		}
	}
	// Only an interrupt ends the work, so that a client which just hangs up is found out.
	ctx, cancel := context.WithCancel(context.WithoutCancel(streaming))
	defer cancel()
	var before func(context.Context, Statement) error
	dialect := false
	s.locked(func() {
		s.statements, s.running[r.OperationID], before = append(s.statements, statement), cancel, s.before
		binds = binds && open.settings["spark.sql.legacy.parameterSubstitution.constantsOnly"] == "true"
		dialect = open.settings["spark.sql.ansi.enabled"] == "true" && open.settings["spark.sql.session.timeZone"] == "UTC"
	})
	if !dialect {
		s.t.Errorf("a session that was not set to ANSI and UTC was sent %s", statement.SQL)
	}
	if len(statement.Values) > 0 && !binds {
		return Failure("UNBOUND_SQL_PARAMETER", "Found the unbound parameter.")
	}
	if before != nil {
		if err := before(ctx, statement); err != nil {
			return err
		}
	}
	if statement.Command {
		return s.answer(ctx, "SELECT 1L AS num_affected_rows", nil, func(data []byte) error {
			return reply(object{"sqlCommandResult": object{"relation": object{"localRelation": object{"data": data}}}})
		})
	}
	return s.answer(ctx, s.translate(ctx, statement.SQL), statement.Values, func(data []byte) error {
		return reply(object{"arrowBatch": object{"data": data}})
	})
}

// translations turn what only Spark has into what the engine has.
var translations = []struct {
	from *regexp.Regexp
	to   string
}{
	{regexp.MustCompile(`^(DESCRIBE HISTORY .*) LIMIT 1$`), `SELECT * FROM ($1) LIMIT 1`},
	{regexp.MustCompile(`^SHOW CATALOGS$`), `SELECT 'spark_catalog' AS catalog`},
	{regexp.MustCompile(`^SHOW SCHEMAS IN .spark_catalog.$`), `SELECT 'shop' AS namespace`},
	{regexp.MustCompile(`^(SHOW TABLES .*)`), `SELECT 'shop' AS namespace, substring_index(tableName, '.', -1) AS tableName, FALSE AS isTemporary FROM ($1)`},
	// The engine keeps a subquery's order below a window only for a limit.
	{regexp.MustCompile(`(AS place FROM \(.* ORDER BY [\w ,]*)\) AS r\(`), `$1 LIMIT 2000000000) AS r(`},
	{regexp.MustCompile(`monotonically_increasing_id\(\)`), `(row_number() OVER (ORDER BY 0 + 0) - 1L)`},
	{regexp.MustCompile(`spark_partition_id\(\)`), `0`},
	// The engine's timestamps have their Z already.
	{regexp.MustCompile(`concat\((replace\( ?CAST\(.*? AS string\), :v\d+, :v\d+\)), (:v\d+)\)`), `concat(rtrim($2, $1), $2)`},
	{regexp.MustCompile(`raise_error\(`), `int(`},
	{regexp.MustCompile(`to_json\((named_struct\([^()]*\)), (map\([^()]*\))\)`), `if(size($2) > 0, to_json($1), NULL)`},
	{regexp.MustCompile(`table_changes\('([^']*)', (\d+), (\d+)\)`), `$1 CHANGES FROM VERSION $2 TO VERSION $3 WITH (deduplicationMode = 'none')`},
}

func (s *Server) translate(ctx context.Context, statement string) string {
	if name, ok := strings.CutPrefix(statement, "DESCRIBE TABLE EXTENDED "); ok {
		// A table that is not there fails below.
		_, _ = s.engine.Refresh(ctx, strings.Join(sqltext.SplitAt(name, '.'), "."))
		return "SELECT * FROM (DESCRIBE " + name + ") UNION ALL VALUES ('', '', ''), ('# Detailed Table Information', '', '') " +
			"UNION ALL SELECT 'Provider', format, '' FROM (DESCRIBE DETAIL " + name + ")"
	}
	if name, ok := strings.CutPrefix(statement, "DESCRIBE HISTORY "); ok {
		_, _ = s.engine.Refresh(ctx, strings.Join(sqltext.SplitAt(strings.TrimSuffix(name, " LIMIT 1"), '.'), "."))
	}
	for _, translation := range translations {
		statement = translation.from.ReplaceAllString(statement, translation.to)
	}
	return statement
}

// answer sends each batch as a stream of its own, and one without rows if there is none.
func (s *Server) answer(ctx context.Context, statement string, values map[string]any, send func([]byte) error) error {
	result, err := s.engine.Run(ctx, statement, values)
	if err != nil && strings.Contains(err.Error(), "no table") {
		return Failure("TABLE_OR_VIEW_NOT_FOUND", "The table or view cannot be found.")
	} else if err != nil {
		return Failure("INTERNAL_ERROR", err.Error())
	}
	defer result.Close()
	reader, err := records.NewReader(ctx, result)
	if err != nil {
		return Failure("INTERNAL_ERROR", err.Error())
	}
	defer reader.Release()
	for sent := false; ; sent = true {
		more := reader.Next()
		if err := reader.Err(); err != nil {
			return Failure("INTERNAL_ERROR", err.Error())
		} else if sent && !more {
			return nil
		}
		var data bytes.Buffer
		stream := ipc.NewWriter(&data, ipc.WithSchema(reader.Schema()))
		if more {
			err = stream.Write(reader.RecordBatch())
		}
		if err := errors.Join(err, stream.Close(), send(data.Bytes())); err != nil || !more {
			return err
		}
	}
}
