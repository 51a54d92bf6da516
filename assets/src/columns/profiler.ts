import type { SpareOptions, SpareTime } from "../engine/spare-time";
import { asError } from "../errors";
import { type Asker, Depth, maxCellBytes, type Profile, type Step } from "./profile";

export interface Wish {
  profile: Profile;
  depth: Depth;
}

/** Fills in the profiles that one part of the page shows, a statement at a time. */
export class Profiler {
  private inSight: Wish[] = [];
  private later: Wish[] = [];
  private running: { step: Step; controller: AbortController } | null = null;

  constructor(private readonly spareTime: SpareTime, private readonly options: Pick<SpareOptions, "lullMs" | "onStopped">, private readonly onChange: () => void) {}

  /** Work that is no longer wished for is cancelled, as is work out of sight while there is any in sight. */
  wish(inSight: Wish[], later: Wish[] = []): void {
    this.inSight = inSight;
    this.later = later;
    const { running } = this;
    if (running) {
      const serves = ({ profile, depth }: Wish): boolean => profile.next(depth)?.profile === running.step.profile;
      if (inSight.some(serves) || (later.some(serves) && !firstStep(inSight))) return;
      running.controller.abort();
    }
    this.start();
  }

  private start(): void {
    const step = firstStep(this.inSight) ?? firstStep(this.later);
    this.running = step && { step, controller: new AbortController() };
    if (this.running) void this.run(this.running.step, this.running.controller.signal);
  }

  private async run(step: Step, signal: AbortSignal): Promise<void> {
    const options = { ...this.options, maxCellBytes, signal };
    const asker: Asker = { rows: (sql, limit) => this.spareTime.rows(sql, limit, options), glance: (sql) => this.spareTime.glance(sql, options) };
    try {
      await step.run(asker);
    } catch (error) {
      if (!signal.aborted) step.profile.error = asError(error);
    }
    step.profile.revision++;
    if (!signal.aborted) this.start();
    this.onChange();
  }
}

/** All footer facts come first, then the charts, then the rest. A column that the user has opened does not wait its turn. */
function firstStep(wishes: Wish[]): Step | null {
  let first: { step: Step; rank: number } | null = null;
  for (const { profile, depth } of wishes) {
    const step = profile.next(depth);
    const rank = step && depth === Depth.details ? Math.min(step.depth, Depth.chart - 0.5) : step?.depth;
    if (step && rank !== undefined && (!first || rank < first.rank)) first = { step, rank };
  }
  return first?.step ?? null;
}
