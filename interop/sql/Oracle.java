import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.*;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.*;
import org.apache.spark.sql.catalyst.optimizer.*;
import org.apache.spark.sql.catalyst.plans.logical.*;
import org.apache.spark.sql.catalyst.util.*;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.types.*;
import org.apache.spark.unsafe.types.*;

/** Runs inside Spark's JVM and answers as JSON. Janino, which comes with Spark, compiles it, and knows no generics. */
public class Oracle {
  private final org.apache.spark.sql.SparkSession spark;
  private final ObjectMapper json = new ObjectMapper();

  public Oracle(Object spark) {
    this.spark = (org.apache.spark.sql.SparkSession) spark;
  }

  /** Holds a table in the plan itself, which spares each query a scan of files. */
  public void open(String name, String path) {
    org.apache.spark.sql.Dataset file = spark.read().parquet(path);
    spark.createDataFrame(file.collectAsList(), file.schema()).createOrReplaceTempView(name);
  }

  public String query(String sql) throws Exception {
    Map outcome = new HashMap();
    try {
      QueryExecution execution = analyse(sql, outcome);
      StructType schema = execution.analyzed().schema();
      List rows = new ArrayList();
      for (InternalRow row : execution.executedPlan().executeCollect()) rows.add(plain(row, schema));
      outcome.put("rows", rows);
    } catch (Throwable error) {
      outcome.put("error", describe(error));
    }
    return json.writeValueAsString(outcome);
  }

  /** Evaluates "SELECT expression FROM table" a row at a time, so that an error in one row does not hide the others. */
  public String eachRow(String sql) throws Exception {
    Map outcome = new HashMap();
    try {
      Project project = (Project) ComputeCurrentTime.apply(ReplaceExpressions.apply(analyse(sql, outcome).analyzed()));
      LocalRelation table = (LocalRelation) project.collectLeaves().head();
      Expression item = (Expression) project.projectList().head();
      Expression bound = bind(item, project.child());
      List rows = new ArrayList();
      for (int i = 0; i < table.data().size(); i++) {
        try {
          rows.add(Collections.singletonList(plain(bound.eval((InternalRow) table.data().apply(i)), bound.dataType())));
        } catch (Throwable error) {
          rows.add(describe(error));
          bound = bind(item, project.child()); // a failed expression may keep half a map
        }
      }
      outcome.put("rows", rows);
    } catch (Throwable error) {
      outcome.put("error", describe(error));
    }
    return json.writeValueAsString(outcome);
  }

  private static Expression bind(Expression item, LogicalPlan input) {
    return BindReferences.bindReference(item, org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(input.output()), false);
  }

  private QueryExecution analyse(String sql, Map outcome) throws Exception {
    QueryExecution execution = spark.sql(sql).queryExecution();
    outcome.put("schema", json.readTree(execution.analyzed().schema().json()));
    return execution;
  }

  /** The innermost error that has a condition, since a failed task wraps its cause. */
  private static String describe(Throwable error) {
    Throwable named = error;
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (condition(cause) != null || condition(named) == null) named = cause;
    }
    String text = String.valueOf(named.getMessage()).split("\n")[0];
    return text.startsWith("[") ? text : "[" + named.getClass().getSimpleName() + "] " + text;
  }

  private static String condition(Throwable error) {
    return error instanceof SparkThrowable ? ((SparkThrowable) error).getCondition() : null;
  }

  /** Catalyst's own form of a value, with bytes in hexadecimal and with lists for all that is nested. */
  private static Object plain(Object value, DataType type) {
    if (value == null || value instanceof Boolean) return value;
    if (value instanceof Float || value instanceof Double) return Double.toHexString(((Number) value).doubleValue());
    if (value instanceof Number) return value;
    if (value instanceof Decimal) return ((Decimal) value).toJavaBigDecimal().toPlainString();
    if (value instanceof UTF8String) return hex(((UTF8String) value).getBytes());
    if (value instanceof byte[]) return hex((byte[]) value);
    if (value instanceof VariantVal) return hex(((VariantVal) value).getMetadata()) + hex(((VariantVal) value).getValue());
    List parts = new ArrayList();
    if (value instanceof CalendarInterval) {
      CalendarInterval span = (CalendarInterval) value;
      parts.add(span.months);
      parts.add(span.days);
      parts.add(span.microseconds);
    } else if (value instanceof MapData) {
      parts.add(plain(((MapData) value).keyArray(), new ArrayType(((MapType) type).keyType(), true)));
      parts.add(plain(((MapData) value).valueArray(), new ArrayType(((MapType) type).valueType(), true)));
    } else if (value instanceof ArrayData) {
      for (int i = 0; i < ((ArrayData) value).numElements(); i++) parts.add(part(value, i, ((ArrayType) type).elementType()));
    } else {
      for (StructField field : ((StructType) type).fields()) parts.add(part(value, parts.size(), field.dataType()));
    }
    return parts;
  }

  private static Object part(Object whole, int i, DataType type) {
    SpecializedGetters parts = (SpecializedGetters) whole;
    return parts.isNullAt(i) ? null : plain(parts.get(i, type), type);
  }

  private static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }
}
