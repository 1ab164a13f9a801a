import type { Evidence } from "./evidence.ts";
import type { Passage, Quote } from "./quote.ts";
import { isContent, wordsOf } from "./words.ts";

/** How an agent lays out notes of its own: `key: value`, a bullet, a step, an arrow, a line of code. */
const OWN_LAYOUT = /^[\w ]+[:=]|^(?:[-+*•]|\d+[.)]) |->|→|=>|\.{4}|^[a-z]+ed |[;{]$|^\w+\(/;

/** A passage's quotes, each held to no more than the agent has promised of it. */
export function promised({ quotes, billing }: Passage, { shown, prompts }: Evidence): Quote[] {
  if (billing === "stated" || isSession(quotes, prompts)) return quotes;
  const lines = quotes.filter(({ text }) => wordsOf(text).some(isContent));
  const copies = lines.filter(({ text }) => {
    const content = wordsOf(text).filter(isContent);
    return content.length - shown.strays(wordsOf(text)).length >= Math.max(2, content.length / 2);
  });
  if (billing === "unsaid" && copies.length === 0) return [];
  const notes = lines.filter(({ text }) => OWN_LAYOUT.test(text) && !copies.some((it) => it.text === text));
  const isScreen =
    billing === "implied" ? notes.length * 2 <= lines.length : copies.length * 2 >= lines.length;
  return lines.map(({ text, promise }) => ({
    text,
    promise: isScreen && promise !== "values" && !OWN_LAYOUT.test(text) ? "loose" : "values",
  }));
}

/** The program's own prompt, such as `(Pdb)`, with an answer under it, says what a block is. */
function isSession(quotes: readonly Quote[], prompts: ReadonlySet<string>): boolean {
  const prompted = quotes
    .filter(({ text }) => text)
    .map(({ text }) => prompts.has(text.split(" ", 1)[0] ?? ""));
  return prompted.includes(true) && prompted.includes(false);
}
