// Times the page from a drop or a paste until its grid holds the first rows.
import { firstScreen, type Showing } from "./common";

let watched: Promise<Showing & { shownAt: number }> | undefined;

/** `started` gives the moment of the drop or the paste. */
export function watchFirstRows(started: Promise<number>, loading: Promise<number>): void {
  watched = started.then(async (start) => {
    const grid = await gridFilled();
    grid.getBoundingClientRect();
    const milliseconds = performance.now() - start;
    const shownAt = Date.now();
    // A trace shows this.
    performance.mark("shown");
    const textsOf = (parent: Element, selector: string): string[] => [...parent.querySelectorAll(selector)].map(({ textContent }) => textContent);
    const rows = [...grid.querySelectorAll("[role=rowgroup] [role=row]")].slice(0, firstScreen).map((line) =>
      [...line.querySelectorAll("[role=gridcell]")].map((cell) => (cell.classList.contains("null") ? null : cell.textContent)),
    );
    return { milliseconds, rows, columns: textsOf(grid, "[role=columnheader] .name"), loading: await loading, shownAt };
  });
}

export function watchedRows(): Promise<Showing> {
  return watched ?? Promise.reject(new Error("no drop was watched"));
}

/** The grid is not busy once every cell in sight has its value. */
function gridFilled(): Promise<Element> {
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      const grid = document.querySelector("#panel-data [role=grid][aria-busy=false]");
      if (!grid?.querySelector(`[aria-rowindex="${firstScreen + 1}"]`)) return;
      observer.disconnect();
      resolve(grid);
    });
    observer.observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] });
  });
}
