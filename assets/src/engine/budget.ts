import { COORDINATOR, type InstanceSettings } from "./protocol";

const MIB = 1 << 20;
const MOST_WORKERS = 8;
/** Below this, an instance cannot read files with large pages. Fewer workers are started rather than smaller ones, unless told otherwise. */
const SOUND_SHARE = 64 * MIB;
/** An instance needs this much to work at all. */
const LEAST_SHARE = 32 * MIB;
/** 32-bit WebAssembly ends at 4 GiB. */
const LARGEST_SHARE = 3072 * MIB;
const COORDINATOR_CACHE = 96 * MIB;
const WORKER_CACHES = 256 * MIB;

/**
 * Divides the tab's budget among the instances, the coordinator first. Caches
 * get a small part, so that only large groupings and sorts come near the budget.
 */
export function divideBudget(workersWanted: number | undefined, memoryWanted: number | undefined): InstanceSettings[] {
  const gigabytes = (navigator as { deviceMemory?: number }).deviceMemory ?? 8;
  const total = Math.max(memoryWanted ?? (gigabytes >= 8 ? 2048 : 1024) * MIB, 2 * LEAST_SHARE);
  const wanted = Math.floor(workersWanted ?? navigator.hardwareConcurrency);
  const room = Math.floor(total / (workersWanted === undefined ? SOUND_SHARE : LEAST_SHARE)) - 1;
  const workers = Math.max(1, Math.min(wanted, MOST_WORKERS, room));
  const least = Math.min(SOUND_SHARE, total / (workers + 1));
  const coordinator = Math.max(least, Math.min(total / 6, total - workers * least));
  return Array.from({ length: workers + 1 }, (_, id) => {
    const memory = Math.min(id === COORDINATOR ? coordinator : (total - coordinator) / workers, LARGEST_SHARE);
    const cache = Math.min(memory / 2, id === COORDINATOR ? COORDINATOR_CACHE : WORKER_CACHES / workers);
    return { id, workers, memory: Math.floor(memory), cache: Math.floor(cache) };
  });
}
