import { dlopen } from "bun:ffi";
import { closeSync, openSync } from "node:fs";

const SHARED = 1;
const EXCLUSIVE = 2;
const NO_WAIT = 4;

const { flock } = dlopen("libc.so.6", { flock: { args: ["int", "int"], returns: "int" } }).symbols;

/** Takes a lock on an open file. The kernel drops it with the process, so it is never stale. */
export function tryLock(fd: number): boolean {
  // `isLocked` holds a lock for an instant, and must not turn a writer away.
  for (let attempt = 0; attempt < 10; attempt++) {
    if (flock(fd, EXCLUSIVE | NO_WAIT) === 0) return true;
    Bun.sleepSync(10);
  }
  return false;
}

export function isLocked(path: string): boolean {
  const fd = openSync(path, "r");
  try {
    return flock(fd, SHARED | NO_WAIT) !== 0;
  } finally {
    closeSync(fd);
  }
}
