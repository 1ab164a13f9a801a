import { closeSync, openSync, readSync } from "node:fs";
import * as v from "valibot";
import { type RolloutResult, RolloutResultSchema } from "./rollout-result.ts";

// The journal is a result on each line. It is only ever added to, and a rollout's last line counts.

/** Where a line lies, with its newline. */
export interface Span {
  start: number;
  end: number;
}

const NEWLINE = 0x0a;
const BLOCK = 256 * 1024;

/**
 * The whole lines from `start` on. One that a crash has damaged has no result: its rollout counts as
 * unfinished, and `resume` grades its record again.
 */
export function* readJournal(
  path: string,
  start = 0,
): Generator<Span & { result: RolloutResult | undefined }> {
  const fd = openSync(path, "r");
  try {
    for (let block = Buffer.allocUnsafe(BLOCK); ; ) {
      const filled = block.subarray(0, readSync(fd, block, 0, block.length, start));
      let from = 0;
      for (let at = filled.indexOf(NEWLINE); at >= 0; at = filled.indexOf(NEWLINE, from)) {
        yield {
          start: start + from,
          end: start + at + 1,
          result: parseLine(filled.toString("utf8", from, at)),
        };
        from = at + 1;
      }
      if (filled.length < block.length) return;
      if (from === 0) block = Buffer.allocUnsafe(block.length * 4);
      start += from;
    }
  } finally {
    closeSync(fd);
  }
}

/** Reads again the lines that `readJournal` found whole. */
export function* readSpans(path: string, spans: Iterable<Span>): Generator<RolloutResult> {
  const fd = openSync(path, "r");
  try {
    for (const { start, end } of spans) {
      const line = Buffer.allocUnsafe(end - start);
      readSync(fd, line, 0, line.length, start);
      yield JSON.parse(line.toString());
    }
  } finally {
    closeSync(fd);
  }
}

function parseLine(line: string): RolloutResult | undefined {
  const parsed = v.safeParse(JournalLine, line);
  return parsed.success ? parsed.output : undefined;
}

const JournalLine = v.pipe(v.string(), v.parseJson(), RolloutResultSchema);
