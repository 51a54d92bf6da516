import { button, element } from "../ui/dom";
import { showModal } from "../ui/modal";

/** A write that the server has parsed, and holds until its ticket is used. */
export interface Proposal {
  ticket: string;
  verb: string;
  /** Empty if the statement names none. */
  table: string;
  sql: string;
}

/** Resolves to whether the user wants it run. Cancel has the focus, so that a second press of the keys for Run confirms nothing. */
export function confirmWrite({ verb, table, sql }: Proposal, parameters: Record<string, string>): Promise<boolean> {
  const title = `Run ${verb} on Spark?`;
  const values = Object.entries(parameters).map(([name, value]) => `:${name} = ${value}`);
  const dialog = showModal(
    "write-dialog",
    title,
    element("header", {}, element("h2", {}, title)),
    element(
      "div",
      {},
      element("p", {}, "This changes ", table === "" ? "data on the cluster" : element("strong", {}, table), " for everyone who reads it."),
      element("pre", { tabindex: 0, role: "group", "aria-label": "Statement" }, [sql.trim(), ...(values.length > 0 ? ["", ...values] : [])].join("\n")),
    ),
    element("footer", {}, button({ class: "button", autofocus: true }, () => dialog.close(), "Cancel"), button({ class: "button primary" }, () => dialog.close("run"), `Run ${verb}`)),
  );
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "run")));
}
