import { plural } from "../ui/format";
import { withStorage } from "../ui/storage";

const key = "lakeglass.formula-guard.v1";

/** Whether CSV and TSV put an apostrophe before text that a spreadsheet would run. */
export const formulaGuard = {
  label: "Guard against formulas",
  on: withStorage((storage) => storage.getItem(key)) !== "off",
  set(on: boolean): void {
    this.on = on;
    withStorage((storage) => storage.setItem(key, on ? "on" : "off"));
  },
};

export function describeGuarded(cells: number): string {
  return `An apostrophe was put before ${plural(cells, "value")} that a spreadsheet would run as a formula.`;
}
