import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { RUN_FILES } from "../results/layout.ts";
import { type Merged, mergeRuns } from "../results/merge.ts";
import { openRun } from "../results/open-run.ts";
import type { StoredRun } from "../results/stored-run.ts";
import type { Plan } from "../run/plan.ts";
import { messageOf, UsageError } from "../usage-error.ts";
import type { Engine, Job, Observer } from "./engine.ts";
import { sealKeys } from "./keys.ts";
import { type PayloadOptions, writePayload } from "./payload.ts";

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
  const { id, out, observer } = options;
  const dir = claim(out);
  const payload = join(dir, "payload");
  const { sealed, pad } = sealKeys(
    plan.agents.map(({ plugin }) => plugin),
    plan.settings,
  );
  try {
    await writePayload(payload, plan, { ...options, sealed });
    const folders = options.signal.aborted ? [] : await engine.run({ ...options, dir, payload, pad });
    const [first, ...others] = openParts(folders, observer);
    // The shards knew these by their paths on a host, and had a share of the budget each.
    const { targets, cwd, plugins, rubric, rubric_dir, max_cost, min_rates, concurrency } = plan.settings;
    const settings = { targets, cwd, plugins, rubric, rubric_dir, max_cost, min_rates, concurrency };
    const merged = first && (await mergeRuns([first, ...others], { id, dir: out, settings }));
    if (merged && others.length + 1 === folders.length) rmSync(dir, { recursive: true });
    return merged;
  } finally {
    release(out, dir, observer);
  }
}

/** Makes the working folder, inside the run folder, before anything is spent. */
function claim(out: string): string {
  const dir = join(out, "fleet");
  const taken = [RUN_FILES.manifest, RUN_FILES.results, RUN_FILES.cases, "fleet"].find((name) =>
    existsSync(join(out, name)),
  );
  if (taken) throw new UsageError(`${out} already holds a run's "${taken}". Choose another --out`);
  try {
    mkdirSync(out, { recursive: true });
    mkdirSync(dir, { mode: 0o700 });
  } catch (thrown) {
    throw new UsageError(`cannot write the run folder ${out}: ${messageOf(thrown)}`);
  }
  return dir;
}

/** Shards that were not merged are kept, since they have been paid for. Nothing else is. */
function release(out: string, dir: string, observer: Observer): void {
  rmSync(join(dir, "payload/sealed"), { force: true });
  const kept =
    existsSync(dir) &&
    [...new Bun.Glob(`**/shards/**/${RUN_FILES.journal}`).scanSync({ cwd: dir })].length > 0;
  if (kept) observer.warn(`shards that were not merged are kept under ${dir}`);
  else rmSync(dir, { recursive: true, force: true });
  if (readdirSync(out).length === 0) rmdirSync(out);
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
