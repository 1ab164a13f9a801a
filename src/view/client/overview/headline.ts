import { compact, counted, dollars, fraction, NONE, percent } from "../../../report/figures.ts";
import type { Cell, Metric } from "../../../results/cell.ts";
import { sum } from "../../../results/statistics.ts";
import { el } from "../dom.ts";
import { linkTo, MEANINGS, type Route } from "../route.ts";

/** The run's totals. The four rates are also the tabs that choose what the heat map shows. */
export function headline(cells: readonly Cell[], route: Route): HTMLElement {
  const add = (pick: (cell: Cell) => number | null): number => sum(cells.map((cell) => pick(cell) ?? 0));
  const tabs = (Object.keys(MEANINGS) as Metric[]).map((metric) => {
    const count = { k: add((cell) => cell[metric].k), n: add((cell) => cell[metric].n) };
    return el(
      "a",
      { class: "stat", href: linkTo({ ...route, metric }), "aria-current": metric === route.metric },
      el("span", "label", metric),
      el("b", "", count.n > 0 ? `${percent(count.k / count.n)}%` : NONE),
      el("span", "detail", count.n > 0 ? fraction(count) : "not scored"),
    );
  });
  const stat = (label: string, value: string | number, detail: string): HTMLElement =>
    el("div", "stat", el("span", "label", label), el("b", "", value), el("span", "detail", detail));
  const priced = add((cell) => cell.cost_usd.n);
  const tokens = add((cell) => cell.input_tokens.total) + add((cell) => cell.output_tokens.total);
  const partly = priced > 0 && priced < add((cell) => cell.pass.n);
  return el(
    "nav",
    { class: "headline", "aria-label": "Totals, and the rate to map" },
    tabs,
    stat(
      "errors",
      add((cell) => cell.errors),
      "left out of rates",
    ),
    stat(
      "cost",
      priced > 0 ? dollars(add((cell) => cell.cost_usd.total)) : NONE,
      partly
        ? `known for ${counted(priced, "rollout")}`
        : tokens > 0
          ? `${compact(tokens)} tokens`
          : "not reported",
    ),
  );
}
