/** Applies the styles of a part that loads on first use. The CSP allows a sheet made this way, but no style element. */
export function adoptStyles(text: string): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(text);
  document.adoptedStyleSheets.push(sheet);
}
