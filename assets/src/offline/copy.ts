import { offerCommands } from "../commands/registry";
import { byId } from "../ui/dom";
import { showConfirmation, showError, showUntil } from "../ui/notices";

/** The copy is several times the first load, which someone who only takes a look should not pay for. */
const visitMs = 15_000;

/** Has the browser keep all of the page, once the visit has lasted or the user asks for it. */
export function keepOfflineCopy(workerUrl: string, ready: Promise<void>): void {
  const mark = byId("offline-ready", HTMLElement);
  const keepUnasked = (): void => void install(workerUrl).catch(() => undefined);
  const keep = (): void => void showUntil("Downloading the page for offline use…", install(workerUrl)).then(() => showConfirmation("Lakeglass now works offline"), showError);
  offerCommands(() => (mark.hidden ? [{ group: "Page", label: "Download for offline use", run: keep }] : []));
  void container()?.ready.then(() => (mark.hidden = false));

  addEventListener("appinstalled", keepUnasked);
  const savesData = (navigator as { connection?: { saveData?: boolean } }).connection?.saveData ?? false;
  const installed = matchMedia("(display-mode: standalone)").matches;
  if (installed || !savesData) ready.then(() => setTimeout(keepUnasked, installed ? 0 : visitMs), () => undefined);
}

/** A page on plain http has none, and one in a sandboxed frame may not even ask. */
function container(): ServiceWorkerContainer | undefined {
  try {
    return navigator.serviceWorker;
  } catch {
    return undefined;
  }
}

async function install(workerUrl: string): Promise<void> {
  const workers = container();
  if (!workers) throw new Error("The browser keeps a page for offline use only if it is on https or localhost, and some not in a private window.");
  const { installing } = await workers.register(workerUrl);
  while (installing?.state === "installing" || installing?.state === "parsed") {
    await new Promise((resolve) => installing.addEventListener("statechange", resolve, { once: true }));
  }
  if (installing?.state === "redundant") throw new Error("The page could not be kept for offline use: the download failed, or the browser has no room for it.");
  await workers.ready;
}
