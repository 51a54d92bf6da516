import { byId } from "./dom";
import { withStorage } from "./storage";

const storageKey = "lakeglass.theme";

export function startThemeSwitch(): void {
  const choices = [...byId("theme", HTMLElement).querySelectorAll("button")];
  const apply = (theme: string): void => {
    document.documentElement.setAttribute("data-theme", theme);
    for (const choice of choices) choice.ariaPressed = String(choice.getAttribute("data-theme") === theme);
  };
  apply(withStorage((storage) => storage.getItem(storageKey)) ?? "system");
  for (const choice of choices) {
    choice.addEventListener("click", () => {
      const theme = choice.getAttribute("data-theme") ?? "system";
      apply(theme);
      withStorage((storage) => storage.setItem(storageKey, theme));
    });
  }
}
