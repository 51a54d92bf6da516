// A query keeps every core busy, so a frame of the page would take several times as long as its work.
// While the user scrolls, the workers rest between their slices instead.

const channelName = "lakeglass.drawing";
const tellEveryMs = 100;
const holdMs = 300;
/** As in explore/internal/pace. */
const sliceMs = 10;
/** Even without a core to spare, a query gets this share of its time. */
const leastShare = 0.1;
/** Shorter work may be what the grid is waiting for, and is never slowed. */
const longWorkMs = 50;
/** A longer gap between slices ends a piece of work. */
const idleMs = 200;
/** The page's thread and the browser's painting. */
const coresForDrawing = 2;

let channel: BroadcastChannel | undefined;
let toldAt = -Infinity;

/** The page calls this as it scrolls. Other tabs' workers hear it too, as they share the cores. */
export function askForRoom(): void {
  if (performance.now() - toldAt < tellEveryMs) return;
  toldAt = performance.now();
  (channel ??= new BroadcastChannel(channelName)).postMessage(null);
}

/** Returns a function for a worker to call between slices, which says for how many milliseconds to rest. */
export function listenForEasing(workers: number): () => number {
  const share = Math.max(leastShare, (navigator.hardwareConcurrency - coresForDrawing) / workers);
  if (share >= 1) return () => 0;
  const restMs = sliceMs / share - sliceMs;
  let [askedAt, pausedAt, busySince] = [-Infinity, -Infinity, 0];
  channel = new BroadcastChannel(channelName);
  channel.onmessage = () => (askedAt = performance.now());
  return () => {
    const now = performance.now();
    if (now - pausedAt > idleMs) busySince = now;
    pausedAt = now;
    return now - askedAt < holdMs && now - busySince > longWorkMs ? restMs : 0;
  };
}
