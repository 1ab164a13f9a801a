/** Text that an agent presents as its task's program's. */
export interface Quote {
  /** As the agent wrote it. */
  text: string;
  /**
   * How much the form promises.
   * - `exact`: a copy of the screen, as in a fenced block.
   * - `loose`: the screen's words, in a sentence, where models quote from memory.
   * - `values`: the agent's own wording, around values that it says were shown.
   */
  promise: "exact" | "loose" | "values";
}

/** Quotes that stand together. */
export interface Passage {
  quotes: Quote[];
  /** Whether the agent says that they are the program's. If not, only their likeness to a screen tells. */
  introduced: boolean;
}
