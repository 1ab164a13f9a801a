/** Of each stream in each turn, this much of the start and of the end is read. The rest is let go unread. */
export const HEAD_BYTES = 8 * 2 ** 20;
export const TAIL_BYTES = 2 ** 20;

/**
 * Hands over a stream's lines as they come, in bounded time and memory whatever it holds. Returns
 * the text that it kept, and whether that is all of it.
 */
export async function readLines(
  stream: AsyncIterable<Uint8Array>,
  onLine: (line: string) => void,
): Promise<{ text: string; truncated: boolean }> {
  const decoder = new TextDecoder();
  const kept: string[] = [];
  let partial = "";
  const take = (text: string): void => {
    kept.push(text);
    let from = 0;
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", from)) {
      const line = partial + text.slice(from, at);
      partial = "";
      from = at + 1;
      onLine(line.endsWith("\r") ? line.slice(0, -1) : line);
    }
    partial += text.slice(from);
  };

  let room = HEAD_BYTES;
  let tail: Ring | undefined;
  for await (const chunk of stream) {
    if (room > 0) take(decoder.decode(chunk.subarray(0, room), { stream: true }));
    if (chunk.length > room) {
      tail ??= new Ring();
      tail.add(chunk.subarray(room));
    }
    room = Math.max(0, room - chunk.length);
  }
  if (tail?.dropped) take(`${decoder.decode()}\n[… ${tail.dropped} bytes left out …]\n`);
  take(decoder.decode(tail?.bytes));
  if (partial) onLine(partial);
  return { text: kept.join(""), truncated: Boolean(tail?.dropped) };
}

/** The last bytes of all that were added. */
class Ring {
  readonly #buffer = Buffer.allocUnsafe(TAIL_BYTES);
  #added = 0;

  add(chunk: Uint8Array): void {
    for (let from = 0; from < chunk.length; ) {
      const at = this.#added % TAIL_BYTES;
      const part = chunk.subarray(from, from + TAIL_BYTES - at);
      this.#buffer.set(part, at);
      this.#added += part.length;
      from += part.length;
    }
  }

  get dropped(): number {
    return Math.max(0, this.#added - TAIL_BYTES);
  }

  get bytes(): Uint8Array {
    if (this.dropped === 0) return this.#buffer.subarray(0, this.#added);
    const oldest = this.#added % TAIL_BYTES;
    return Buffer.concat([this.#buffer.subarray(oldest), this.#buffer.subarray(0, oldest)]);
  }
}
