import type { Version } from "../engine/version";
import { asError } from "../errors";
import { firstScene, type Link, writeLink } from "../links/format";
import { LinkField } from "../links/link-field";
import type { ServerSettings } from "../shares/profiles";
import { element, icon, iconButton, setText } from "../ui/dom";
import type { Advice } from "./eligibility";
import { createGuestLink, type Grantable } from "./guest-links";
import { GuestLinkList } from "./link-list";

const lifetimes: [label: string, hours: number][] = [["1 hour", 1], ["1 day", 24], ["7 days", 7 * 24], ["30 days", 30 * 24]];
const defaultHours = 24;

/** Makes a guest link to the view on show, or says what it would take. `version` is the one on show, if the table has any. */
export function showGuestDialog(link: Link, version: Version | null, grant: Grantable | Advice, settings: ServerSettings | null): void {
  const dialog = element("dialog", { class: "guest-dialog", "aria-label": "Guest link" });
  const field = new LinkField("Guest link");
  const made = element("div", { class: "made", hidden: true }, field.element, element("p", { class: "hint" }, "It is shown only now. Whoever has it can use it."));
  let madeId: string | undefined;
  const hideIfMade = (id: string): void => {
    if (id === madeId) made.hidden = true;
  };
  const list = settings?.guestLinks.available ? new GuestLinkList(hideIfMade) : null;
  const onMade = (id: string, url: string): void => {
    madeId = id;
    made.hidden = false;
    field.showAndCopy(url);
    field.focus();
    void list?.load();
  };
  const reach = !settings?.publicUrl && element("p", { class: "hint" }, "For others to reach the server, give its address with ", element("code", {}, "--public-url"), ".");
  dialog.append(
    element(
      "div",
      {},
      element("header", {}, element("h2", {}, `Guest link to ${link.table}`), iconButton("close", "Close", () => dialog.close())),
      element("p", {}, "It lets someone without the profile or the access key read this one table, until it expires or you revoke it."),
      "command" in grant ? adviceOn(grant) : grantForm(link, version, grant, onMade),
      made,
      reach,
      list?.element,
    ),
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

function adviceOn({ reason, command }: Advice): HTMLElement {
  return element("div", { class: "advice" }, element("p", {}, reason), element("pre", {}, command));
}

function grantForm(link: Link, version: Version | null, grant: Grantable, onMade: (id: string, url: string) => void): HTMLElement {
  const lifetime = element("select", { autofocus: true }, ...lifetimes.map(([label, hours]) => element("option", { value: hours, selected: hours === defaultHours }, label)));
  const oneVersion = element("input", { type: "checkbox" });
  const failure = element("p", { class: "problem", role: "alert", hidden: true });
  const create = element("button", { type: "submit", class: "button primary" }, "Create link");
  const exposure = "The guest can read the table's files whole, including filtered-out rows, deleted rows and dropped columns that are still in them. Filters and hidden columns only set the first view.";
  const form = element(
    "form",
    {},
    element("p", { class: "exposure" }, icon("alert"), exposure),
    version !== null &&
      element("label", { class: "choice" }, oneVersion, element("span", {}, `This version only (${version})`), element("span", { class: "hint" }, "The guest then gets no history or changes.")),
    element("div", { class: "actions" }, element("label", {}, "Expires in", lifetime), create),
    failure,
  );
  const submit = async (): Promise<void> => {
    const only = oneVersion.checked ? version : null;
    const { id, url } = await createGuestLink({ ...grant, ...(only !== null && { version: only }), hours: Number(lifetime.value) });
    onMade(id, `${url}&${writeLink(forGuest(link, only))}`);
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    create.disabled = failure.hidden = true;
    submit()
      .catch((error: unknown) => {
        setText(failure, asError(error).message);
        failure.hidden = false;
      })
      .finally(() => (create.disabled = false));
  });
  return form;
}

/** A guest needs no profile, and one with a single version has no use for History or Changes. */
function forGuest(link: Link, only: Version | null): Link {
  const needsHistory = only !== null && (link.tab === "history" || link.tab === "changes");
  return { ...link, ...(needsHistory && { ...firstScene, view: link.view }), version: only ?? link.version, origin: { kind: "server" } };
}
