import { AsyncLocalStorage } from "node:async_hooks";
import { messageOf } from "../../usage-error.ts";

interface Culprit {
  onStray(error: Error): void;
  done: boolean;
}

const culprits = new AsyncLocalStorage<Culprit>();

/** Does work that calls plugins, and hears what they throw meanwhile from a timer or a dropped promise. */
export async function catchingStrays<T>(onStray: (error: Error) => void, work: () => Promise<T>): Promise<T> {
  const culprit = { onStray, done: false };
  try {
    return await culprits.run(culprit, work);
  } finally {
    // A dropped promise is reported only at the next turn of the event loop.
    await new Promise(setImmediate);
    culprit.done = true;
  }
}

/** For the entry point. Returns false if the error came from no such work. */
export function claimStray(thrown: unknown, warn: (message: string) => void): boolean {
  const culprit = culprits.getStore();
  const message = `a plugin threw outside its call: ${messageOf(thrown)}`;
  if (culprit?.done) warn(message);
  else culprit?.onStray(new Error(message));
  return culprit !== undefined;
}
