import { sum } from "../../results/statistics.ts";
import { el } from "./dom.ts";

/** The built-in behaviors from best to worst, with the style sheet's colour for each. A plugin's come before `wrong`. */
const ORDER = [
  "solved",
  "improvised",
  "reported-gap",
  "noticed",
  "missed",
  "gave-up",
  "stalled",
  "",
  "wrong",
  "fabricated",
  "error",
];

export type Mix = readonly (readonly [behavior: string, count: number])[];

export function rankOf(behavior: string): number {
  return ORDER.indexOf(ORDER.includes(behavior) ? behavior : "");
}

export function mixOf(cells: readonly { behaviors: Record<string, number> }[]): Mix {
  const counts = new Map<string, number>();
  for (const [behavior, count] of cells.flatMap((cell) => Object.entries(cell.behaviors))) {
    counts.set(behavior, (counts.get(behavior) ?? 0) + count);
  }
  return [...counts].sort(([a], [b]) => rankOf(a) - rankOf(b));
}

/** A rollout with no behavior ended in an error. */
export function behaviorChip(behavior: string | null, count?: number): HTMLElement {
  const name = behavior ?? "error";
  return el(
    "span",
    { class: "behavior", "data-behavior": name },
    name,
    count !== undefined && el("b", "", count),
  );
}

export function mixBar(mix: Mix): HTMLElement {
  const total = sum(mix.map(([, count]) => count));
  const label = mix.map(([behavior, count]) => `${count} ${behavior}`).join(", ");
  const parts = mix.map(([behavior, count]) =>
    el(
      "span",
      { "data-behavior": behavior, "--share": count, title: `${behavior}: ${count} of ${total}` },
      count / total >= 0.06 && count,
    ),
  );
  return el("div", { class: "mix", role: "img", "aria-label": label }, parts);
}

export function mixLegend(mix: Mix): HTMLElement {
  return el(
    "div",
    "legend",
    mix.map(([behavior, count]) => behaviorChip(behavior, count)),
  );
}
