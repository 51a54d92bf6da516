import { element, fill } from "../ui/dom";
import { parameterNames } from "../view/quote";

/** A field below the statement for each of its named parameters. */
export class ParameterFields {
  readonly element = element("div", { class: "sql-parameters", role: "group", "aria-label": "Parameters", hidden: true });
  /** It keeps those that have gone, so that a value outlasts an edit of the statement. */
  private readonly fields = new Map<string, HTMLInputElement>();
  private names: string[] = [];

  /** Every value is text, which SQL converts where it meets a number or a date. An empty field gives no value. */
  get values(): Record<string, string> {
    return Object.fromEntries(this.names.map((name) => [name, this.field(name).value] as const).filter(([, value]) => value !== ""));
  }

  /** The engine refuses a value for a parameter that its statement lacks. */
  valuesFor(sql: string): Record<string, string> {
    const used = parameterNames(sql);
    return Object.fromEntries(used.flatMap((name) => Object.entries(this.values).filter(([each]) => each === name)));
  }

  valuesBesides(sql: string): Record<string, string> {
    const used = parameterNames(sql);
    return Object.fromEntries(Object.entries(this.values).filter(([name]) => !used.includes(name)));
  }

  show(sql: string, values?: Record<string, string>): void {
    const names = parameterNames(sql);
    if (values) for (const name of names) this.field(name).value = Object.hasOwn(values, name) ? (values[name] ?? "") : "";
    if (names.join() === this.names.join()) return;
    this.names = names;
    fill(this.element, ...names.map((name) => element("label", {}, element("code", {}, `:${name}`), this.field(name))));
    this.element.hidden = names.length === 0;
  }

  /** Moves to the empty field of `:name`, and says whether there is one. */
  askFor(written: string): boolean {
    const name = this.names.find((each) => `:${each}` === written && this.field(each).value === "");
    if (name !== undefined) this.field(name).focus();
    return name !== undefined;
  }

  private field(name: string): HTMLInputElement {
    const field = this.fields.get(name) ?? element("input", { name, spellcheck: "false", autocomplete: "off", autocapitalize: "off" });
    this.fields.set(name, field);
    return field;
  }
}
