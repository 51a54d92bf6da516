// Reads of a File go through a pipe from another process. Making one costs as much as several megabytes that pass through it.

/** Below this, setting up a stream costs more than the buffer that it saves. */
const STREAMED_BYTES = 128 << 10;
/** A little more than the engine's largest planned read. Pages that no read reaches are never resident. */
const POOLED_BYTES = (4 << 20) + (64 << 10);
const POOLED_BUFFERS = 6;
/** A stream that is not read on holds a pipe and an open file, and would not notice the file changing. */
const PARKED_MS = 250;

const idle: ArrayBuffer[] = [];
/** This also holds those being read: Chromium collects a blob's stream even while a read of it is pending, which then never settles. */
const streams = new Set<FileStream>();

export async function readFile(file: Blob, offset: number, length: number, until: number, use: (bytes: Uint8Array) => void): Promise<void> {
  const end = offset + length;
  const parked = [...streams].find((stream) => stream.continues(file, offset, end));
  if (length <= POOLED_BYTES && (parked || Math.max(until, end) - offset >= STREAMED_BYTES)) {
    const stream = parked ?? new FileStream(file, offset, Math.max(until, end));
    // A stream's errors do not say why, so a failure falls through to the plain read.
    const buffer = await stream.readInto(idle.pop() ?? new ArrayBuffer(POOLED_BYTES), length);
    if (buffer) {
      use(new Uint8Array(buffer, 0, length));
      if (idle.length < POOLED_BUFFERS) idle.push(buffer);
      return;
    }
  }
  use(new Uint8Array(await sliceOf(file, offset, end).arrayBuffer()));
}

/** Making a slice costs as much as reading a small file. */
function sliceOf(file: Blob, start: number, end: number): Blob {
  return start === 0 && end === file.size ? file : file.slice(start, end);
}

class FileStream {
  private readonly slice: Blob;
  private readonly stream: ReadableStream<Uint8Array>;
  private readonly reader: ReadableStreamBYOBReader;
  /** Set between reads. */
  private expiry: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly file: Blob, private at: number, private readonly end: number) {
    this.slice = sliceOf(file, at, end);
    this.stream = this.slice.stream();
    this.reader = this.stream.getReader({ mode: "byob" });
    streams.add(this);
  }

  continues(file: Blob, start: number, end: number): boolean {
    return this.expiry !== undefined && file === this.file && start === this.at && end <= this.end;
  }

  /** Gives the buffer's successor, or null if the read failed. */
  async readInto(start: ArrayBuffer, length: number): Promise<ArrayBuffer | null> {
    clearTimeout(this.expiry);
    this.expiry = undefined;
    let buffer = start;
    for (let filled = 0; filled < length; ) {
      const { value } = await this.reader.read(new Uint8Array(buffer, filled, length - filled)).catch(() => ({ value: undefined }));
      if (!value?.length) {
        streams.delete(this);
        return null;
      }
      buffer = value.buffer;
      filled += value.length;
    }
    this.at += length;
    if (this.at < this.end) this.expiry = setTimeout(() => this.abandon(), PARKED_MS);
    else streams.delete(this);
    return buffer;
  }

  private abandon(): void {
    streams.delete(this);
    this.reader.cancel().catch(() => undefined);
  }
}
