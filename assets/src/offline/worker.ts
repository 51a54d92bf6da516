// The service worker. It keeps the files of the build and nothing else: no table's bytes, no answer of the server, no guest's page.

/** internal/site/offline.go puts this before the code. `folder` holds all of `files`. */
declare const build: { page: string; folder: string; files: string[] };

interface Extendable {
  waitUntil(work: Promise<unknown>): void;
}

/** The project is checked against the DOM's types, which leave these out. */
interface Events {
  install: Extendable & { addRoutes?(routes: { condition: object; source: "fetch-event" | "network" }[]): Promise<void> };
  activate: Extendable;
  fetch: { request: Request; respondWith(response: Promise<Response>): void };
}

const worker = self as unknown as {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  addEventListener<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): void;
};

/** How long the network may say nothing before the copy stands in for the page. */
const patienceMs = 5000;

const home = worker.registration.scope;
const folder = new URL(build.folder, home);
/** Sites in other folders of the host share the storage. The number is the format's version. */
const cachePrefix = `lakeglass.1 ${home} `;

worker.addEventListener("install", (event) => {
  // Where the browser can, it sends reads of tables straight to the network, without waking this worker for each.
  const routed = event.addRoutes?.([
    { condition: { requestMode: "navigate" }, source: "fetch-event" },
    { condition: { urlPattern: `${folder.pathname.replace(/[^\w/%.-]/g, "\\$&")}*` }, source: "fetch-event" },
    { condition: { requestMode: "cors" }, source: "network" },
  ]);
  event.waitUntil(Promise.all([routed?.catch(() => undefined), makeCopy()]));
});

// A new worker takes over only once no tab uses the old one, so that a tab can load the rest of the build that it started with.
worker.addEventListener("activate", (event) => event.waitUntil(Promise.all([dropOlderCopies(), worker.clients.claim()])));

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.replace(/[?#].*/s, "");
  if (request.method !== "GET") return;
  if (request.mode === "navigate" && (address === home || address === `${home}index.html`)) event.respondWith(loadPage(request));
  else if (address.startsWith(folder.href) && !request.headers.has("Range")) event.respondWith(loadFile(request));
});

/** The page goes in last, and so marks a copy as whole. Files come one at a time, to leave the connection to the user's tables. */
async function makeCopy(): Promise<void> {
  const name = cachePrefix + String(Date.now());
  const cache = await caches.open(name);
  try {
    for (const file of build.files) {
      const response = await loadFile(new Request(file, { priority: "low" }));
      // Some hosts answer for a missing file with a page.
      if (!response.ok || response.headers.get("Content-Type")?.startsWith("text/html")) throw new Error(`${file} is not on the host`);
      await cache.put(file, response);
    }
    await cache.put(home, new Response(build.page, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
  } catch (error) {
    await caches.delete(name);
    throw error;
  }
}

/** A file's address holds its hash, so any build's copy of it will do. */
async function loadFile(request: Request): Promise<Response> {
  return (await caches.match(request, { ignoreVary: true }).catch(() => undefined)) ?? fetch(request);
}

/** The network goes first, so a new build shows at once and the server still decides who may come in. */
async function loadPage(request: Request): Promise<Response> {
  const fresh = fetch(request);
  const silence = new Promise<null>((resolve) => setTimeout(() => resolve(null), patienceMs));
  return (await Promise.race([fresh.catch(() => null), silence])) ?? (await newestCopy())?.page ?? fresh;
}

/** Oldest first. */
async function copyNames(): Promise<string[]> {
  return (await caches.keys()).filter((name) => name.startsWith(cachePrefix));
}

async function newestCopy(): Promise<{ name: string; page: Response } | null> {
  for (const name of (await copyNames()).reverse()) {
    const page = await caches.match(home, { cacheName: name });
    if (page) return { name, page };
  }
  return null;
}

async function dropOlderCopies(): Promise<void> {
  const [names, newest] = [await copyNames(), await newestCopy()];
  if (newest) await Promise.all(names.slice(0, names.indexOf(newest.name)).map((name) => caches.delete(name)));
}

export {};
