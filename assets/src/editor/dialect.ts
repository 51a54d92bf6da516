import { SQLDialect } from "@codemirror/lang-sql";

/** Words that shape a statement. A name that is one of them is quoted when it is completed, and is never taken for an alias. */
export const clauseWords = new Set(
  `ALL AND ANTI AS ASC BETWEEN BY CASE CHANGES CROSS DESC DISTINCT ELSE END EXCEPT EXISTS FALSE FOR FROM FULL GROUP HAVING ILIKE IN INNER INTERSECT INTERVAL IS JOIN
  LATERAL LEFT LIKE LIMIT NATURAL NOT NULL OFFSET ON OR ORDER OUTER OVER QUALIFY RIGHT RLIKE SELECT SEMI TABLE TABLESAMPLE THEN TRUE UNION USING VALUES WHEN WHERE WINDOW WITH`.split(/\s+/),
);

export const keywords = [
  ...clauseWords,
  ...`ANALYZE CALL CAST CATALOGS COLUMNS CREATE CUBE CURRENT DESCRIBE DETAIL DROP EXCLUSIVE EXPLAIN EXTENDED FILTER FIRST FOLLOWING FUNCTIONS GROUPING HISTORY IF INCLUSIVE
  LAST NULLS OF PARTITION PARTITIONS PERCENT PRECEDING PROCEDURES RANGE RECURSIVE REPLACE ROLLUP ROW ROWS SCHEMAS SETS SHOW STEPS TABLES TBLPROPERTIES TEMPORARY TO
  UNBOUNDED VERSION VIEW VIEWS`.split(/\s+/),
];

export const typeNames = "BIGINT BINARY BOOLEAN DATE DECIMAL DOUBLE FLOAT INT SMALLINT STRING TIME TIMESTAMP TIMESTAMP_NTZ TINYINT UUID".split(" ");

/** For colours and indentation. The engine alone decides what is valid. */
export const dialect = SQLDialect.define({
  keywords: keywords.filter((word) => !/^(NULL|TRUE|FALSE)$/.test(word)).join(" ").toLowerCase(),
  types: typeNames.join(" ").toLowerCase(),
  backslashEscapes: true,
  identifierQuotes: '`"',
  operatorChars: "*+-%<>!=&|~^/",
  specialVar: "",
});
