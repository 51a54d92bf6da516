package cluster

import (
	"errors"
	"strings"
	"testing"
)

func TestOnlyReadsPassAsReads(t *testing.T) {
	for _, text := range []string{
		"", "INSERT INTO t VALUES (1)", "/* SELECT */ DELETE FROM t", "-- SELECT\nDROP TABLE t", "WITH a AS (SELECT 1) INSERT INTO t SELECT * FROM a",
		"FROM a INSERT INTO t SELECT *", "SELECT 1; DELETE FROM t", "EXPLAIN INSERT INTO t VALUES (1)", "EXPLAIN SELECT 1", "CREATE VIEW v AS SELECT 1",
		"DROP VIEW v", "SET spark.sql.ansi.enabled = false", "CALL c.system.expire_snapshots('t')", "SELECT * FROM (CALL c.system.rollback('t'))",
		"EXECUTE IMMEDIATE 'DROP TABLE t'", "BEGIN DELETE FROM t; END", "CACHE TABLE t", "VACUUM t", "SELECT TRANSFORM(a) USING 'sh' FROM t",
		"SELECT reflect('a', 'b')", "SELECT `Java_Method`('a', 'b')", "SELECT 1 FROM t WHERE EXISTS (SELECT try_reflect('a', 'b'))",
		"SELECT IDENTIFIER('reflect')('a', 'b')", "SELECT * FROM IDENTIFIER('t')", "SELECT c.s.udf(1)", "SELECT my_udf(1)", "SELECT filter(a, x -> reflect(x))",
		"SELECT sum(a) OVER (ORDER BY reflect(a)) FROM t", "SELECT * FROM t VERSION AS OF reflect('a')", "DESCRIBE QUERY SELECT reflect('a')",
		"SELECT * FROM t LATERAL VIEW udtf(a) AS b", "SELECT ${env:HOME}", "SELECT :unbound", "FROM t |> DROP a", "DESCRIBE HISTORY t; DROP TABLE t LIMIT 1",
	} {
		if got, err := CheckRead(text); !errors.Is(err, errRefused) {
			t.Errorf("%s passed as %+v", text, got)
		}
	}
}

func TestReadsAreRespelled(t *testing.T) {
	for text, want := range map[string]string{
		// Spark's line comments go on after a backslash, and its hints are no comments.
		"SELECT 1 -- \\\n, /*+ a /* b */ */ 2;":                         "SELECT 1 , 2",
		"SELECT 1-/**/-a, \"x`y\", größe FROM t":                        "SELECT 1- -a, `x``y`, `größe` FROM t",
		`SELECT 'a' 'b', r'\', CASE WHEN a THEN'ab'END`:                 "SELECT :v0, :v1, CASE WHEN a THEN :v0 END",
		`SELECT v:a['b'], DATE '2026-01-01', extract(YEAR FROM d)`:      `SELECT v:a['b'], DATE '2026-01-01', extract(YEAR FROM d)`,
		`SELECT a LIKE 'b' ESCAPE '''' FROM t TIMESTAMP AS OF '2026-1'`: `SELECT a LIKE :v0 ESCAPE '\'' FROM t TIMESTAMP AS OF '2026-1'`,
		"SELECT 'a' WHERE EXISTS (SELECT 'a')":                          "SELECT :v0 WHERE EXISTS (SELECT string(:v0))",
		"DESCRIBE HISTORY a.b LIMIT 1":                                  "DESCRIBE HISTORY a.b LIMIT 1",
	} {
		if got, err := CheckRead(text); got.Text != want {
			t.Errorf("%s: got %q, %v", text, got.Text, err)
		}
	}
}

func TestWritesAreFoundAndRespelled(t *testing.T) {
	const none = "no write"
	for text, want := range map[string]string{
		"insert overwrite table spark.c.s.t select * from spark.c.s.u -- x":                  "INSERT OVERWRITE: insert overwrite table `c`.`s`.`t` select * from `c`.`s`.`u`",
		"WITH a AS (SELECT :v) INSERT INTO `spark.c.s.t` TABLE a;":                           "INSERT: WITH a AS (SELECT :v) INSERT INTO `c`.`s`.`t` TABLE a",
		"MERGE INTO spark.c.s.t t USING spark.c.s.u u ON t.a = u.a WHEN MATCHED THEN DELETE": "MERGE: MERGE INTO `c`.`s`.`t` t USING `c`.`s`.`u` u ON t.a = u.a WHEN MATCHED THEN DELETE",
		"UPDATE spark.c.s.t SET a = extract(DAY FROM d) WHERE b IS DISTINCT FROM :v":         "UPDATE: UPDATE `c`.`s`.`t` SET a = extract(DAY FROM d) WHERE b IS DISTINCT FROM :v",
		"CREATE OR REPLACE TABLE spark.c.s.t USING delta AS SELECT 'it''s'":                  `REPLACE TABLE: CREATE OR REPLACE TABLE ` + "`c`.`s`.`t`" + ` USING delta AS SELECT 'it\'s'`,
		"ALTER TABLE spark.c.s.t ADD COLUMN a struct<b:int>":                                 "ALTER TABLE: ALTER TABLE `c`.`s`.`t` ADD COLUMN a struct<b:int>",
		"CALL spark.c.system.rollback_to_snapshot('s.t', 1)":                                 "CALL: CALL `c`.`system`.`rollback_to_snapshot` ('s.t', 1)",

		"SELECT 1": none, "WITH a AS (SELECT 1) SELECT 2": none, "CREATE VIEW v AS TABLE spark.c.s.t": none, "CALL table_health('spark.c.s.t')": none,
		"DELETE FROM orders": none, "DROP TABLE spark.c.s.t": none, "INSERT OVERWRITE DIRECTORY '/a' SELECT 1": none, "EXPLAIN DELETE FROM spark.c.s.t": none,

		"DELETE FROM spark.s.t":                                  "is named spark.catalog.schema.table",
		"DELETE FROM spark.c.s.t; DROP TABLE c.s.t":              "must stand alone",
		"DELETE FROM spark.c.s.t WHERE a IN (TABLE dropped)":     "dropped is not a table on Spark",
		"INSERT INTO spark.c.s.t SELECT * FROM spark.c.s.u, csv": "csv is not a table on Spark",
		"INSERT INTO spark.c.s.t (a) FROM csv SELECT a":          "start the query with SELECT",
		"MERGE INTO spark.c.s.t USING csv ON TRUE":               "csv is not a table on Spark",
		"CREATE TABLE spark.c.s.t SHALLOW CLONE csv":             "csv is not a table on Spark",
		"UPDATE spark.c.s.t SET a = `reflect`('a', 'b')":         "reflect is never sent",
		"INSERT INTO spark.c.s.t SELECT java_method('a', 'b')":   "java_method is never sent",
		"DELETE FROM spark.c.s.t WHERE a = :other":               "no value was given for the parameter :other",
	} {
		got := none
		w, err := CheckWrite(text, map[string]*string{"v": nil}, false)
		if w != nil {
			got = w.Verb + ": " + w.Text
		}
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %s, %v\nwant %s", text, got, err, want)
		}
	}
}
