import { colors } from "consola/utils";
import { duration } from "../report/figures.ts";
import type { RolloutResult } from "../results/rollout-result.ts";
import type { Progress } from "../run/schedule.ts";
import { inertLine } from "../text/inert.ts";
import { log } from "./log.ts";

const BAR = 24;
const REDRAW_MS = 200;
const ERASE = "\r\x1b[K";

/** A line that redraws itself on a terminal; in a log, a plain line for each rollout. */
export function showProgress(total: number): Progress & Disposable {
  const counts = { pass: 0, fail: 0, error: 0 };
  const began = performance.now();
  const done = (): number => counts.pass + counts.fail + counts.error;
  const live = Boolean(process.stderr.isTTY) && !process.env.CI && process.env.TERM !== "dumb";

  const draw = (): void => {
    const filled = Math.round((BAR * done()) / Math.max(total, 1));
    const parts = [
      `${colors.cyan("━".repeat(filled))}${colors.dim("─".repeat(BAR - filled))} ${done()}/${total}`,
      colors.green(`${counts.pass} passed`),
      counts.fail ? colors.red(`${counts.fail} failed`) : "",
      counts.error ? colors.yellow(`${counts.error} in error`) : "",
      colors.dim(duration(performance.now() - began)),
    ];
    // With wrapping off, a narrow terminal cuts the line and does not stack copies of it.
    process.stderr.write(`${ERASE}\x1b[?7l${parts.filter(Boolean).join("  ")}\x1b[?7h`);
  };
  const erase = (): void => void (live && process.stderr.write(ERASE));
  const timer = live ? setInterval(draw, REDRAW_MS) : undefined;
  const above = (write: (message: string) => void) => (message: string) => {
    erase();
    write(message);
  };

  return {
    finished(result) {
      counts[result.status]++;
      if (!live || result.status !== "pass") above(log.log)(`[${done()}/${total}] ${describe(result)}`);
    },
    log: above(log.log),
    warn: above(log.warn),
    [Symbol.dispose]() {
      clearInterval(timer);
      erase();
    },
  };
}

function describe({ id, status, behavior, reason, scripted, duration_ms }: RolloutResult): string {
  const notes = [behavior, scripted && "scripted", duration(duration_ms)].filter(Boolean).join(", ");
  return `${status.padEnd(5)} ${id} (${notes})${status === "pass" ? "" : `: ${inertLine(reason, 160)}`}`;
}
