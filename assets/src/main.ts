import { makeApi } from "./api";
import { startEngine } from "./engine/client";
import { acceptDrops } from "./files/drop";
import { sample } from "./files/sample";
import { fetchServedSources } from "./files/served";
import { openableFiles } from "./files/sources";
import { Renderer } from "./history/renderer";
import { Links } from "./links/links";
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

async function openServedSources(): Promise<void> {
  const sources = document.body.hasAttribute("data-sources") ? await fetchServedSources(assetUrl("sources")) : [];
  if (sources.length > 0) await workspace.open(sources, true);
}

const links = new Links(workspace, sample(assetUrl("sample")));
const served = openServedSources().catch(showError).then(() => links.follower.finishStart());
const ready = engine.ready.then(() => served);
// The failure is already on show. Scripts that wait for `ready` still get it.
ready.catch(() => undefined);
window.lakeglass = makeApi(engine, workspace, ready);
