import { download, type Openable, openableFiles } from "./sources";

const blockBytes = 512;

/** The sample table, whose folder comes as one tar archive. */
export function sample(url: string): Openable {
  return {
    name: "the sample",
    origin: { kind: "sample" },
    async find(signal) {
      const response = await download(url, "the sample", signal);
      const [folder] = openableFiles(unpack(new Uint8Array(await response.arrayBuffer())));
      if (!folder) throw new Error("Could not load the sample: its archive is empty.");
      return folder.find(signal);
    },
  };
}

/** Reads the plain files of a ustar archive, which is all that internal/build writes. */
function* unpack(archive: Uint8Array<ArrayBuffer>): Generator<File> {
  const decoder = new TextDecoder();
  for (let header = 0; archive[header]; ) {
    const field = (offset: number, length: number): string => decoder.decode(archive.subarray(header + offset, header + offset + length)).replace(/\0.*/s, "");
    const [start, size] = [header + blockBytes, parseInt(field(124, 12), 8)];
    yield new File([archive.subarray(start, start + size)], `${field(345, 155)}/${field(0, 100)}`);
    header = start + Math.ceil(size / blockBytes) * blockBytes;
  }
}
