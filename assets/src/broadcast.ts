/** Tells any number of listeners that something has changed. They read the new state themselves. */
export class Broadcast {
  private readonly listeners = new Set<() => void>();

  listen(listener: () => void): void {
    this.listeners.add(listener);
  }

  readonly send = (): void => {
    for (const listener of this.listeners) listener();
  };

  /** Resolves once `reached` holds, which may be at once. */
  until(reached: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      const look = (): void => {
        if (!reached()) return;
        this.listeners.delete(look);
        resolve();
      };
      this.listeners.add(look);
      look();
    });
  }
}
