import type { Observer } from "../fleet/engine.ts";
import { sum } from "../results/statistics.ts";
import { log } from "./log.ts";

const ERASE = "\r\x1b[K";
const LINE_EVERY_MS = 10_000;

/** A line that redraws itself on a terminal; in a log, a plain line now and then. Each warning is given once. */
export function showFleetProgress(total: number, shards: number): Observer & Disposable {
  const live = Boolean(process.stderr.isTTY) && !process.env.CI && process.env.TERM !== "dumb";
  const finished = new Map<number, number>();
  const warned = new Set<string>();
  let last = { line: "", at: Number.NEGATIVE_INFINITY };
  const erase = (): void => void (live && process.stderr.write(ERASE));
  return {
    note(text) {
      erase();
      log.log(text);
    },
    warn(text) {
      if (warned.has(text)) return;
      warned.add(text);
      erase();
      log.warn(text);
    },
    progress(shard, count) {
      finished.set(shard, count);
      const done = sum([...finished.values()]);
      const line = `[${done}/${total}] rollouts finished, ${finished.size} of ${shards} shards begun`;
      const due = done === total || performance.now() - last.at > LINE_EVERY_MS;
      if (live) process.stderr.write(ERASE + line);
      else if (due && line !== last.line) {
        last = { line, at: performance.now() };
        log.log(line);
      }
    },
    [Symbol.dispose]: erase,
  };
}
