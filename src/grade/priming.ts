import type { Step } from "../record/transcript.ts";

/** Whether the agent's CLI showed the model one of these words before the agent used any of them. */
export function isPrimed(steps: readonly Step[], words: readonly string[]): boolean {
  if (words.length === 0 || !steps.some((step) => step.type === "context")) return false;
  const anyWord = words.map((word) => RegExp.escape(word)).join("|");
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?:${anyWord})(?:e?s)?(?![\\p{L}\\p{N}])`, "iu");
  const first = steps.find((step) => step.type !== "user" && pattern.test(wordsOf(step)));
  return first?.type === "context";
}

function wordsOf(step: Step): string {
  if (step.type !== "tool") return step.text;
  return step.command ?? JSON.stringify(step.input).replaceAll("\\n", " ");
}
