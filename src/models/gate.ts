/** A refusal comes at once, so an answer that takes longer than this is not waited for. */
const LONGEST_WAIT_MS = 5000;

/** Stands before one model at one address with one key, so that a wrong key or name costs a single request. */
export class Gate {
  /** Why the API will answer no request, once it has said so. */
  refusal: string | undefined;
  #first: Promise<void> | undefined;

  /** Lets the first request go alone, and the others once it has its answer. After a refusal, all throw. */
  async pass<T>(request: () => Promise<T>): Promise<T> {
    if (this.#first) {
      await this.#first;
      if (this.refusal) throw new Error(this.refusal);
      return request();
    }
    const { promise, resolve: open } = Promise.withResolvers<void>();
    this.#first = promise;
    const timer = setTimeout(open, LONGEST_WAIT_MS);
    try {
      return await request();
    } finally {
      clearTimeout(timer);
      open();
    }
  }
}
