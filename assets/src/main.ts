import { makeApi } from "./api";
import { offerPageCommands } from "./commands/page";
import { Continuity } from "./continuity/continuity";
import { Freshness } from "./continuity/freshness";
import { startEngine } from "./engine/client";
import { acceptDrops } from "./files/drop";
import { acceptPicks } from "./files/pickers";
import { sample } from "./files/sample";
import { fetchServedSources } from "./files/served";
import type { Openable } from "./files/sources";
import { startVisit } from "./guests/visit";
import { Renderer } from "./history/renderer";
import { Intake, type Opened } from "./intake";
import { Links } from "./links/links";
import { keepOfflineCopy } from "./offline/copy";
import { showProfileList } from "./shares/profile-list";
import { type Profile, Profiles } from "./shares/profiles";
import { hasSpark, startSpark } from "./spark/access";
import { keepViews } from "./tables/saved-views";
import { assetUrl, byId, isGuest } from "./ui/dom";
import { showError, showNote, showUntil } from "./ui/notices";
import { startThemeSwitch } from "./ui/theme";
import { Workspace } from "./workspace";

const has = (name: string): boolean => document.body.hasAttribute(`data-${name}`);

/** A positive whole number from the page's address. */
function setting(name: string): number | undefined {
  const value = Number(new URLSearchParams(location.search).get(name));
  return Number.isSafeInteger(value) && value > 0 ? value : undefined;
}

const mebibytes = setting("memory");
const engine = startEngine({
  workerUrl: assetUrl("worker"),
  builds: { lean: assetUrl("engine"), full: assetUrl("full-engine") },
  workers: setting("workers"),
  memoryBytes: mebibytes && mebibytes * 2 ** 20,
});
engine.ready.catch(showError);
engine.onDownload((ended) => void showUntil("Loading the full engine…", ended));

startThemeSwitch();
const workspace = new Workspace(engine, new Renderer(engine, assetUrl("views-worker"), assetUrl("views")));
const profiles = new Profiles(engine, workspace, has("shares") ? assetUrl("shares") : null);
const sampleTable = sample(assetUrl("sample"));

interface Page {
  /** Resolves once the server's tables are there and the link has been followed. */
  started: Promise<void>;
  open: (items: Openable[]) => Promise<Opened>;
}

function startForOwner(): Page {
  keepViews(engine.views);
  const links = new Links(workspace, profiles, sampleTable, null);
  const { follower } = links;
  const continuity = new Continuity(workspace, profiles, links, sampleTable);
  const intake = new Intake(workspace, profiles, follower, new Freshness(workspace.catalog, profiles, () => workspace.bringForward(workspace.tab)));
  showProfileList(profiles, workspace.catalog);
  byId("open-sample", HTMLElement).addEventListener("click", () => void intake.open([sampleTable]));

  const cluster = hasSpark && startSpark(engine, workspace, links).catch(showError);
  const linked = location.hash !== "";
  const served = openServedSources();
  const opened = served.catch(showError);
  const listed = profiles.start().catch(showError);
  const greeted = opened.then(() => (linked ? undefined : showFirstSharedTable(listed))).catch(showError);
  const restored = continuity.start(Promise.all([served, listed]).then(() => !has("server-away"), () => false)).catch(showError);
  // By now the link knows which tables are on their way back, and opens none of them a second time.
  links.followAddress();
  if (has("server-away")) showNote("The server does not answer, so this is the page's offline copy. It opens files on this device.");
  return { started: Promise.all([listed, greeted, restored, cluster]).then(() => follower.finishStart()), open: (items) => intake.open(items) };
}

async function openServedSources(): Promise<void> {
  const sources = has("sources") ? await fetchServedSources(assetUrl("sources")) : [];
  if (sources.length > 0) await workspace.open(sources, true);
}

/** A newcomer sees rows at once. A slow profile does not keep the others waiting. */
async function showFirstSharedTable(listed: Promise<void>): Promise<void> {
  const listings = (): Profile[] => profiles.all.filter(({ tables }) => tables?.length);
  await Promise.race([listed, profiles.changes.until(() => listings().length > 0)]);
  const first = listings()[0]?.tables?.[0];
  if (first && !workspace.catalog.chosen && location.hash === "") await profiles.show(first);
}

function startForGuest(): Page {
  const started = startVisit(engine, workspace).then(async (guest) => {
    if (!guest) return;
    const links = new Links(workspace, profiles, sampleTable, guest);
    links.followAddress();
    await links.follower.finishStart();
  });
  const refuse = (): Promise<Opened> => {
    const error = new Error("A guest view shows its one table, and opens no others.");
    showError(error);
    return Promise.resolve({ names: [], errors: [error] });
  };
  return { started, open: refuse };
}

const { started, open } = isGuest() ? startForGuest() : startForOwner();
acceptDrops((dropped) => void open(dropped));
acceptPicks((picked) => void open(picked));
offerPageCommands(workspace, profiles, isGuest());

const ready = engine.ready.then(() => started);
// The failure is already on show. Scripts that wait for `ready` still get it.
ready.catch(() => undefined);
if (has("service-worker")) keepOfflineCopy(assetUrl("service-worker"), ready);
window.lakeglass = makeApi(engine, open, ready);
