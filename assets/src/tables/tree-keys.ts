/** Gives the sidebar's list the keys of a tree. Its rows stay plain buttons, since a tree's item may hold none to close it. */
export function moveInTree(list: HTMLElement): void {
  list.addEventListener("keydown", (event) => {
    const focused = event.target as HTMLElement;
    const table = [...list.children].find((item) => item.contains(focused));
    if (!table || event.altKey || event.ctrlKey || event.metaKey) return;
    const part = (selector: string): HTMLElement | null => table.querySelector<HTMLElement>(selector);
    const row = focused.matches(".column-entry") ? focused : part(".table-entry");
    const rows = [...list.querySelectorAll<HTMLElement>(".table-entry, .column-entry")].filter((each) => each.checkVisibility());
    const at = rows.findIndex((each) => each === row);
    const unfolded = part(".unfold")?.ariaExpanded === "true";
    const moves: Record<string, () => void> = {
      ArrowDown: () => rows[at + 1]?.focus(),
      ArrowUp: () => rows[at - 1]?.focus(),
      Home: () => rows[0]?.focus(),
      End: () => rows.at(-1)?.focus(),
      ArrowRight: () => {
        if (!unfolded) part(".unfold")?.click();
        else if (!focused.matches(".column-entry")) part(".column-entry")?.focus();
      },
      ArrowLeft: () => {
        if (focused.matches(".column-entry")) part(".table-entry")?.focus();
        else if (unfolded) part(".unfold")?.click();
      },
      Delete: () => {
        const close = part(".icon-button");
        if (focused.matches(".column-entry") || !close?.checkVisibility()) return;
        (table.nextElementSibling ?? table.previousElementSibling)?.querySelector<HTMLElement>(".table-entry")?.focus();
        close.click();
      },
    };
    const move = moves[event.key];
    if (!move) return;
    event.preventDefault();
    move();
  });
}
