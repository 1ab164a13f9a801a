import type { Merged } from "../results/merge.ts";
import { openRun } from "../results/open-run.ts";
import { EXIT } from "./command.ts";
import { report } from "./finish.ts";
import { log } from "./log.ts";

/** Reports a merged folder as `run` would. Gives the exit code, in which lost rollouts are the infrastructure's fault. */
export async function reportMerged(
  dir: string,
  merged: Merged,
  output: Parameters<typeof report>[1],
): Promise<number> {
  for (const how of ["missing", "unfinished"] as const) {
    if (merged[how].length > 0)
      log.warn(`${how} shard${merged[how].length > 1 ? "s" : ""}: ${merged[how].join(", ")}`);
  }
  for (const mismatch of merged.mismatches) log.warn(mismatch);
  const code = await report(dir, output);
  const { finished, planned, manifest } = openRun(dir);
  const budgeted = manifest.run.settings.max_cost !== undefined && merged.missing.length === 0;
  return finished < planned && !budgeted && code !== EXIT.interrupted ? EXIT.infrastructure : code;
}
