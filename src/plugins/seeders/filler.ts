import { createHash } from "node:crypto";
import type { Random } from "agency";
import { ID_ALPHABET } from "./menu.ts";

const BYTES_A_BLOCK = 1 << 14;

/** Draws filler in bulk. One draw of `Random` for each character would cost more than the whole rollout. */
export class Filler {
  readonly #key: string;
  #block = Buffer.alloc(0);
  #used = 0;
  #blocks = 0;

  constructor(random: Random) {
    this.#key = random.token(24);
  }

  pick<T>(choices: ArrayLike<T>): T {
    if (this.#used === this.#block.length) {
      const hash = createHash("shake256", { outputLength: BYTES_A_BLOCK });
      this.#block = hash.update(`${this.#key}${this.#blocks++}`).digest();
      this.#used = 0;
    }
    const drawn = this.#block.readUInt16BE(this.#used);
    this.#used += 2;
    return choices[drawn % choices.length] as T;
  }

  /** Turns each `#` into a digit, and each `?` into a capital or digit. */
  fill(pattern: string): string {
    return pattern.replace(/[#?]/g, (mark) => this.pick(mark === "#" ? "0123456789" : ID_ALPHABET));
  }
}
