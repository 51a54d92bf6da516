import type { TableSource } from "../engine/types";
import { request } from "../engine/web-file";
import { asError, isAbort } from "../errors";
import type { Found } from "../files/discover";
import { type Openable, openable, openableFile } from "../files/sources";
import { element, isInField, setText } from "../ui/dom";
import { formatBytes } from "../ui/format";
import { offerAction, showError, showWarning, showWhile } from "../ui/notices";
import { showPopover } from "../ui/popover";
import { fileNameOf, hostOf, parseUrl } from "./address";
import { type OnlyWhole, probe, type Ranged } from "./probe";

/** Opens the file at a URL, from a field, a paste or a link. */
export class UrlOpener {
  private readonly opening = new Set<string>();

  constructor(private readonly onFound: (found: Openable) => Promise<unknown>) {}

  listen(): void {
    for (const anchor of document.querySelectorAll("[data-opens-url]")) anchor.addEventListener("click", () => this.ask(anchor));
    // It goes before the listener that takes pasted text for a table.
    addEventListener("paste", (event) => this.takePaste(event), { capture: true });
  }

  private takePaste(event: ClipboardEvent): void {
    const text = event.clipboardData?.getData("text/plain").trim() ?? "";
    if (isInField(event) || !/^(https?|s3[an]?):\/\/[^\t\r\n]+$/i.test(text)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    try {
      this.open(parseUrl(text));
    } catch (error) {
      showError(error);
    }
  }

  ask(anchor: Element): void {
    const field = element("input", { id: "url", inputmode: "url", "aria-label": "URL", placeholder: "https://example.com/orders.parquet", spellcheck: "false", autocomplete: "off" });
    const fault = element("p", { class: "hint", role: "alert" });
    const form = element(
      "form",
      { class: "link-dialog url-dialog", role: "dialog", "aria-label": "Open a URL" },
      element("h2", {}, "Open a URL"),
      element("div", { class: "link-field" }, field, element("button", { class: "button primary" }, "Open"), fault),
      element("p", { class: "hint" }, "Your browser reads only the parts that it needs, straight from that server. The URL may be signed."),
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      try {
        this.open(parseUrl(field.value));
        close();
      } catch (error) {
        setText(fault, asError(error).message);
      }
    });
    const close = showPopover(form, anchor.getBoundingClientRect());
  }

  /** Takes a URL from `parseUrl`. */
  open(url: string): void {
    this.run(url, `Asking ${hostOf(url)} for ${fileNameOf(url)}…`, (signal) => this.reach(url, signal));
  }

  /** Null means that the file can only be had whole, which the user has been offered. */
  async reach(url: string, signal: AbortSignal): Promise<Openable | null> {
    const name = fileNameOf(url);
    const found = await probe(url, signal);
    if ("reason" in found) {
      this.offerDownload(url, found);
      return null;
    }
    if (found.version.etag === null && found.version.modified === null) {
      showWarning(`${hostOf(url)} shows this page no ETag or Last-Modified for ${name}, so a change to the file may go unnoticed while it is open.`);
    }
    const source = ({ size, version }: Ranged): TableSource => ({ name, folder: false, files: [{ path: name, url, size, remote: true, version }] });
    const findAgain = async (later: AbortSignal): Promise<Found> => {
      const now = await probe(url, later);
      if ("reason" in now) throw new Error(`${name}: ${now.reason}`);
      return { sources: [source(now)] };
    };
    return { ...openable(source(found), { kind: "url", url }), findAgain };
  }

  private offerDownload(url: string, { reason, size }: OnlyWhole): void {
    const name = fileNameOf(url);
    const download = (): void => {
      this.run(url, `Downloading ${name} from ${hostOf(url)}…`, async (signal) => {
        const content = await (await request(url, null, signal)).blob().catch(() => {
          signal.throwIfAborted();
          throw new Error("the download was cut short, or this browser has no room for it");
        });
        return { ...openableFile(new File([content], name)), origin: { kind: "url", url } };
      });
    };
    const label = size === null ? "Download" : `Download ${formatBytes(size)}`;
    offerAction(`${name}: ${reason}, so the file cannot be read in parts. Download all of it into this tab?`, label, download);
  }

  /** A second click while the first is at work opens nothing more. */
  private run(url: string, message: string, find: (signal: AbortSignal) => Promise<Openable | null>): void {
    if (this.opening.has(url)) return;
    this.opening.add(url);
    showWhile(message, find)
      .then((found) => found && this.onFound(found))
      .catch((error: unknown) => showError(isAbort(error) ? error : new Error(`${fileNameOf(url)}: ${asError(error).message}`)))
      .finally(() => this.opening.delete(url));
  }
}
