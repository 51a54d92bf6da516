import { makeApi } from "./api";
import { startEngine } from "./engine/client";
import { acceptDrops } from "./files/drop";
import { sample } from "./files/sample";
import { fetchServedSources } from "./files/served";
import { openableFiles } from "./files/sources";
import { Renderer } from "./history/renderer";
import { byId } from "./ui/dom";
import { showError } from "./ui/notices";
import { startThemeSwitch } from "./ui/theme";
import { Workspace } from "./workspace";

function assetUrl(name: string): string {
  return new URL(document.body.getAttribute(`data-${name}`) ?? "", document.baseURI).href;
}

/** A positive whole number from the page's address. */
function setting(name: string): number | undefined {
  const value = Number(new URLSearchParams(location.search).get(name));
  return Number.isSafeInteger(value) && value > 0 ? value : undefined;
}

const [workers, mebibytes] = [setting("workers"), setting("memory")];
const engine = startEngine({
  workerUrl: assetUrl("worker"),
  wasmUrl: assetUrl("engine"),
  ...(workers && { workers }),
  ...(mebibytes && { memoryBytes: mebibytes * 2 ** 20 }),
});
engine.ready.catch(showError);

startThemeSwitch();
const workspace = new Workspace(engine, new Renderer(engine, assetUrl("views-worker"), assetUrl("views")));
acceptDrops((dropped) => void workspace.open(dropped));
byId("open-sample", HTMLElement).addEventListener("click", () => void workspace.open([sample(assetUrl("sample"))]));

for (const id of ["open-files", "open-folder"]) {
  const input = byId(id, HTMLInputElement);
  input.addEventListener("change", () => {
    void workspace.open(openableFiles(input.files ?? []));
    // Otherwise choosing the same file again would not count as a change.
    input.value = "";
  });
  for (const picker of document.querySelectorAll(`[data-picker=${id}]`)) {
    picker.addEventListener("click", () => input.click());
  }
}

const link = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));
const followLink = (): Promise<void> => workspace.follow(link()).catch(showError);

/** A link is followed as soon as its table is open, since the others may take much longer. */
async function openServedSources(): Promise<void> {
  const sources = document.body.hasAttribute("data-sources") ? await fetchServedSources(assetUrl("sources")) : [];
  let followed: Promise<void> | undefined;
  const onListed = (name: string): void => {
    if (name === link().get("table")) followed = followLink();
  };
  if (sources.length > 0) await workspace.open(sources, onListed);
  await (followed ?? followLink());
}

const served = openServedSources().catch(showError);
addEventListener("hashchange", () => void served.then(followLink));
const ready = engine.ready.then(() => served);
// The failure is already on show. Scripts that wait for `ready` still get it.
ready.catch(() => undefined);
window.lakeglass = makeApi(engine, workspace, ready);
