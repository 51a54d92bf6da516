import { Broadcast } from "../broadcast";

const working = new Set<object>();

/** Whether any grid waits for the engine. Work that nobody asked for yields while one does. */
export const userWork = {
  changes: new Broadcast(),

  get busy(): boolean {
    return working.size > 0;
  },

  report(worker: object, busy: boolean): void {
    const before = this.busy;
    if (busy) working.add(worker);
    else working.delete(worker);
    if (this.busy !== before) this.changes.send();
  },
};
