import { isAbort } from "./errors";

/** Asks the page's own server. A refusal's text is a message fit to show. */
export async function askServer(url: string, request: RequestInit = {}): Promise<Response> {
  const response = await fetch(url, { cache: "no-store", ...request }).catch(unanswered);
  if (!response.ok) throw new Error((await response.text().catch(unanswered)).trim() || `The server answered with status ${response.status}.`);
  return response;
}

export async function askServerFor<Answer>(url: string, request: RequestInit = {}): Promise<Answer> {
  return (await (await askServer(url, request)).json().catch(unanswered)) as Answer;
}

function unanswered(cause: unknown): never {
  throw isAbort(cause) ? cause : new Error("The Lakeglass server did not answer. Is it still running?", { cause });
}
