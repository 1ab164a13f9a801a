import { log } from "./log.ts";

const ERASE = "\r\x1b[K";

/** The last line of stderr, which redraws itself on a terminal. Messages go above it. */
export interface StatusLine extends Disposable {
  /** False in a log, where `draw` does nothing. */
  live: boolean;
  draw(text: string): void;
  log(message: string): void;
  warn(message: string): void;
}

export function openStatusLine(): StatusLine {
  const live = Boolean(process.stderr.isTTY) && !process.env.CI && process.env.TERM !== "dumb";
  const draw = (text: string): void => {
    // With wrapping off, a narrow terminal cuts the line and does not stack copies of it.
    if (live) process.stderr.write(text ? `${ERASE}\x1b[?7l${text}\x1b[?7h` : ERASE);
  };
  const above = (write: (message: string) => void) => (message: string) => {
    draw("");
    write(message);
  };
  return { live, draw, log: above(log.log), warn: above(log.warn), [Symbol.dispose]: () => draw("") };
}
