import { readFile } from "../../../assets/src/engine/local-file";
import { droppedFile, type Run } from "./common";

/** Reads so many bytes of the dropped file in equal ranges at random places, as the engine would, and does nothing with them. */
export async function timeBareReads(ranges: number, bytes: number): Promise<Run> {
  const file = await droppedFile();
  const length = Math.floor(bytes / ranges);
  const start = performance.now();
  await Promise.all(Array.from({ length: ranges }, () => readFile(file, Math.floor(Math.random() * (file.size - length)), length, 0, () => undefined)));
  return { milliseconds: performance.now() - start, rows: [] };
}
