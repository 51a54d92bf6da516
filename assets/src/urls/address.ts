/** Takes what a person typed, pasted or put in a link. Its errors do not repeat that, since it may be signed. */
export function parseUrl(text: string): string {
  if (/^s3[an]?:\/\//i.test(text.trim())) throw new Error("An s3:// location needs credentials, which only a server has. Run \"lakeglass serve s3://BUCKET/KEY\".");
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error("A URL must start with https:// or http://, and name a file.");
  if (url.username || url.password) throw new Error("A browser does not read a URL that holds a user name or password. \"lakeglass serve URL\" does.");
  url.hash = "";
  return url.href;
}

/** The query is what may hold a signature. */
export function withoutQuery(url: string): string {
  return url.replace(/\?.*/s, "");
}

export function hostOf(url: string): string {
  return new URL(url).host;
}

export function fileNameOf(url: string): string {
  const { pathname, hostname } = new URL(url);
  let path = pathname;
  try {
    path = decodeURIComponent(pathname);
  } catch {
    // A stray "%" stands for itself.
  }
  return path.split("/").findLast((part) => part !== "") ?? hostname;
}
