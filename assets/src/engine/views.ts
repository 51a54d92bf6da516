import { Broadcast } from "../broadcast";
import type { Cluster } from "./cluster";
import { type Argument, Operation } from "./protocol";
import type { Supervisor } from "./supervisor";
import type { ViewChange, ViewDefinition, Views } from "./types";

/** No two views differ by case alone. */
export function viewKey(name: string): string {
  return name.toLowerCase();
}

/** The engine's views as data. A new cluster gets them as they are, so no statement runs twice. */
export class EngineViews implements Views {
  readonly changes = new Broadcast();
  onEdit: (change: ViewChange) => void = () => undefined;
  private readonly byKey = new Map<string, ViewDefinition>();

  constructor(private readonly supervisor: Supervisor) {}

  get all(): ViewDefinition[] {
    return [...this.byKey.values()];
  }

  get(name: string): ViewDefinition | undefined {
    return this.byKey.get(viewKey(name));
  }

  apply(change: ViewChange): void {
    this.note(change);
    for (const { name } of change.removed) this.tell(Operation.removeView, [name]);
    for (const view of change.added) this.tell(Operation.putView, argumentsOf(view));
  }

  edit(change: ViewChange): void {
    this.apply(change);
    this.onEdit(change);
  }

  /** Takes in what a statement has done. */
  readonly adopt = (change: ViewChange): void => {
    this.note(change);
    this.onEdit(change);
  };

  async restore(cluster: Cluster): Promise<void> {
    await Promise.all(this.all.map((view) => cluster.call(Operation.putView, argumentsOf(view))));
  }

  private note({ removed, added }: ViewChange): void {
    for (const { name } of removed) this.byKey.delete(viewKey(name));
    for (const view of added) this.byKey.set(viewKey(view.name), view);
    this.changes.send();
  }

  /** It fails only if the cluster stops, and the next one starts with the change. */
  private tell(operation: number, args: Argument[]): void {
    this.supervisor.run((cluster) => cluster.call(operation, args)).catch(() => undefined);
  }
}

function argumentsOf({ name, query, temporary, columns }: ViewDefinition): Argument[] {
  return [name, query, temporary, columns.length, ...columns];
}
