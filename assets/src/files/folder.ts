import { refusalOf } from "../engine/reader";
import type { Answer, LoggedFolder, Question, Refusal } from "../engine/types";

/** A folder on this device. A name that is not in it gives null. */
export interface Folder {
  readonly name: string;
  /** Whether it shows files that came after it was handed to the page. */
  readonly live: boolean;
  list(signal?: AbortSignal): Promise<{ files: ListedFile[]; folders: Folder[] }>;
  folder(name: string): Promise<Folder | null>;
  file(name: string): Promise<File | null>;
}

export interface ListedFile {
  name: string;
  file: File | (() => Promise<File>);
}

/** A mismatch is a file where a folder was wanted, or the reverse. */
export function nullIfAbsent(error: unknown): null {
  if (error instanceof Error && ["NotFoundError", "TypeMismatchError"].includes(error.name)) return null;
  throw error;
}

/** A folder made of files that came with their paths. */
export class ListedFolder implements Folder {
  readonly live = false;
  private readonly files = new Map<string, File>();
  private readonly folders = new Map<string, ListedFolder>();

  constructor(readonly name: string) {}

  add([name = "", ...rest]: string[], file: File): void {
    if (rest.length === 0) {
      this.files.set(name, file);
      return;
    }
    const inner = this.folders.get(name) ?? new ListedFolder(name);
    this.folders.set(name, inner);
    inner.add(rest, file);
  }

  list(): Promise<{ files: ListedFile[]; folders: Folder[] }> {
    return Promise.resolve({ files: Array.from(this.files, ([name, file]) => ({ name, file })), folders: [...this.folders.values()] });
  }

  folder(name: string): Promise<Folder | null> {
    return Promise.resolve(this.folders.get(name) ?? null);
  }

  file(name: string): Promise<File | null> {
    return Promise.resolve(this.files.get(name) ?? null);
  }
}

/** The engine reads a file up to this size whole. */
const smallBytes = 32 << 10;

const missing: Refusal = { error: "no such file or folder", missing: true };
const outside: Refusal = { error: "the file lies outside the table's folder, where the page cannot read; use lakeglass query" };

/** Reaches what a table's log names, and looks at nothing else. */
export function loggedFolder(root: Folder): LoggedFolder {
  const answer = async (question: Question, path: string): Promise<Answer> => {
    if (/^(\/|\.\.(\/|$)|[a-z][a-z\d+.-]*:\/)/i.test(path)) return outside;
    const names = path.split("/").filter((name) => name !== "");
    const last = question === "list" ? "" : (names.pop() ?? "");
    let folder: Folder | null | undefined = root;
    for (const name of names) folder = await folder?.folder(name);
    if (!folder) return missing;
    if (question === "list") return (await folder.list()).files.map(({ name }) => name);
    const file = await folder.file(last);
    if (!file) return missing;
    return question === "modified" ? file.lastModified : { file, size: file.size };
  };
  return {
    live: root.live,
    ask: async (question, paths) => withSmallFilesRead(await Promise.all(paths.map((path) => answer(question, path).catch(refusalOf)))),
  };
}

/** A log is thousands of small files, and reading them as one blob costs much less than sending each to a worker to read. */
async function withSmallFilesRead(answers: Answer[]): Promise<Answer[]> {
  const isSmall = (answer: Answer): answer is { file: File; size: number } => typeof answer === "object" && "file" in answer && answer.size <= smallBytes;
  const small = answers.filter(isSmall);
  if (small.length < 2) return answers;
  // If one of them fails, the worker finds out which.
  const buffer = await new Blob(small.map(({ file }) => file)).arrayBuffer().catch(() => null);
  if (buffer?.byteLength !== small.reduce((sum, { size }) => sum + size, 0)) return answers;
  let end = 0;
  return answers.map((answer) => {
    if (!isSmall(answer)) return answer;
    end += answer.size;
    return { size: answer.size, bytes: new Uint8Array(buffer, end - answer.size, answer.size) };
  });
}
