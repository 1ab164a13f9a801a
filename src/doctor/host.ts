import type { Catalog } from "../cases/catalog.ts";
import { draw } from "../cases/draw.ts";
import { selectPairs } from "../cases/select.ts";
import { counted } from "../report/figures.ts";
import type { Settings } from "../results/manifest.ts";
import { programsNeeded, type ReadyPlan, readyForScripts } from "../run/ready.ts";
import { findProgram } from "../sandbox/programs.ts";
import { UsageError } from "../usage-error.ts";
import type { Finding } from "./finding.ts";

export async function examineSandbox(
  catalog: Catalog,
  settings: Settings,
): Promise<{ finding: Finding; ready?: ReadyPlan }> {
  try {
    const ready = await readyForScripts(settings, catalog, []);
    return { finding: { area: "sandbox", status: "ok", detail: ready.host.description }, ready };
  } catch (thrown) {
    if (!(thrown instanceof UsageError)) throw thrown;
    return { finding: { area: "sandbox", status: "problem", detail: thrown.message } };
  }
}

/** Looks for the programs that the cases need under their own conditions. */
export function examinePrograms(catalog: Catalog, settings: Settings): Finding[] {
  let needs: Map<string, Set<string>>;
  try {
    needs = casesByProgram(catalog, settings);
  } catch (thrown) {
    if (!(thrown instanceof UsageError)) throw thrown;
    return [{ area: "cases", status: "problem", detail: thrown.message }];
  }
  const path = (process.env.PATH ?? "").split(":");
  const present = [...needs.keys()].filter((name) => findProgram(name, path)).sort();
  const missing = [...needs].filter(([name]) => !present.includes(name));
  const findings = missing.map(([name, cases]): Finding => {
    const users = cases.size === 1 ? [...cases].join() : counted(cases.size, "case");
    const detail = `${name}, needed by ${users}, is not on PATH. Install it, as with: apt-get install ${name}`;
    return { area: "programs", status: "problem", detail };
  });
  return present.length
    ? [{ area: "programs", status: "ok", detail: present.join(", ") }, ...findings]
    : findings;
}

function casesByProgram(catalog: Catalog, settings: Settings): Map<string, Set<string>> {
  const needs = new Map<string, Set<string>>();
  for (const pair of selectPairs(catalog, settings)) {
    for (const name of programsNeeded(draw(pair, { seed: settings.seed, index: 0 }))) {
      needs.getOrInsert(name, new Set()).add(pair.case.id);
    }
  }
  return needs;
}
