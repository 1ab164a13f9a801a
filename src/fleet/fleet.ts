import type { Settings } from "../results/manifest.ts";
import { type Merged, mergeRuns } from "../results/merge.ts";
import { openRun } from "../results/open-run.ts";
import type { StoredRun } from "../results/stored-run.ts";
import type { Plan } from "../run/plan.ts";
import { UsageError } from "../usage-error.ts";
import type { Engine, Job, Observer } from "./engine.ts";
import { sealKeys } from "./keys.ts";
import { type PayloadOptions, writePayload } from "./payload.ts";
import { Workplace } from "./workplace.ts";

export interface FleetOptions
  extends Omit<PayloadOptions, "sealed">,
    Pick<Job, "id" | "signal" | "observer"> {
  /** The run folder to write. */
  out: string;
}

/** Runs the plan's shards on the engine, and merges them. Undefined if not one of them came back. */
export async function runFleet(
  plan: Plan,
  engine: Engine,
  options: FleetOptions,
): Promise<Merged | undefined> {
  const { id, out, observer, signal } = options;
  using workplace = new Workplace(out, observer);
  const { dir, payload } = workplace;
  const { sealed, pad } = sealKeys(plan, process.env);
  await writePayload(payload, plan, { ...options, sealed });
  const folders = signal.aborted ? [] : await engine.run({ ...options, dir, payload, pad });
  const [first, ...others] = openParts(folders, observer);
  if (!first) return undefined;
  const merged = await mergeRuns([first, ...others], { id, dir: out, settings: localSettings(plan) });
  workplace.allMerged = 1 + others.length === folders.length;
  return merged;
}

/** What the shards knew otherwise: they had a host's paths, and a share of the budget each. */
function localSettings({ settings }: Plan): Partial<Settings> {
  const { targets, cwd, plugins, rubric, rubric_dir, max_cost, min_rates, concurrency } = settings;
  return { targets, cwd, plugins, rubric, rubric_dir, max_cost, min_rates, concurrency };
}

/** One damaged folder must not cost the others. */
function openParts(folders: readonly string[], observer: Observer): StoredRun[] {
  const parts = folders.flatMap((folder) => {
    try {
      return openRun(folder);
    } catch (thrown) {
      if (!(thrown instanceof UsageError)) throw thrown;
      observer.warn(thrown.message);
      return [];
    }
  });
  // Where a shard ran twice, the try that got further goes first.
  const indexOf = (part: StoredRun): number => part.manifest.run.settings.shard?.index ?? 0;
  return parts.sort((a, b) => indexOf(a) - indexOf(b) || b.finished - a.finished);
}
