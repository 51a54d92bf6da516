/** At the end of a statement over the server's own tables, it has the cluster run the statement. */
export const onSparkHint = "\n/*+ ON SPARK */";

/** What a statement made from this one must end in, to run in the same place. */
export function hintOf(sql: string): string {
  return sql.endsWith(onSparkHint) ? onSparkHint : "";
}
