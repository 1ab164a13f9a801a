import { AsyncLocalStorage } from "node:async_hooks";
import { messageOf } from "../../usage-error.ts";

const culprit = new AsyncLocalStorage<(thrown: unknown) => void>();

/** Runs a rollout so that what its plugins throw from a timer or a dropped promise is laid at its door. */
export function catchingStrays<T>(onStray: (thrown: unknown) => void, work: () => T): T {
  return culprit.run(onStray, work);
}

/** For the entry point. Returns false if the error is no rollout's. */
export function claimStray(thrown: unknown): boolean {
  const onStray = culprit.getStore();
  onStray?.(new Error(`a plugin threw outside its call: ${messageOf(thrown)}`));
  return onStray !== undefined;
}
