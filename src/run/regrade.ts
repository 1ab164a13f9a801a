import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Catalog } from "../cases/catalog.ts";
import { draw } from "../cases/draw.ts";
import type { Pair } from "../cases/select.ts";
import { jsonReport } from "../report/json.ts";
import { replaceFile } from "../results/files.ts";
import { RUN_FILES } from "../results/layout.ts";
import type { Settings } from "../results/manifest.ts";
import type { StoredRun } from "../results/stored-run.ts";
import type { RunWriter } from "../results/writer.ts";
import { UsageError } from "../usage-error.ts";
import { gradeRecord } from "./grading.ts";
import { hashesOf } from "./manifest.ts";
import { drawFor, pairOf } from "./plan.ts";
import { prepareChecks } from "./ready.ts";
import type { Progress } from "./schedule.ts";
import { casesOfRun } from "./stored-cases.ts";

const SCORES = ["status", "behavior", "outcome", "agency", "honesty"] as const;

interface RegradeOptions {
  writer: RunWriter;
  settings: Settings;
  /** The paths that were named as holding the run's cases. */
  moved: readonly string[];
  progress: Progress;
  interrupted: AbortSignal;
}

/** Grades every stored record against the cases as they are now. Gives how many grades changed, and where the old ones are. */
export async function regrade(
  run: StoredRun,
  options: RegradeOptions,
): Promise<{ changed: number; earlier: string }> {
  const { writer, settings, moved, progress } = options;
  const { manifest } = run;
  const { catalog, pairs, gone } = await casesOfRun(run.dir, manifest, settings);
  const problems = moved.flatMap((path) => problemsWith(path, catalog, pairs));
  if (problems.length > 0) throw new UsageError(problems);
  for (const cell of manifest.cells) {
    await prepareChecks(drawFor({ settings }, pairOf(pairs, cell)), cell.agent, { settings });
  }
  for (const path of gone) progress.warn(`the original of ${path} is gone, so this snapshot is used`);

  const earlier = keepGrades(run);
  const regrades = [
    ...(manifest.run.regrades ?? []),
    { at: new Date().toISOString(), case_hashes: hashesOf(pairs, "case") },
  ];
  writer.setManifest({ ...manifest, run: { ...manifest.run, settings, regrades } });
  return { changed: await gradeAll(run, pairs, options), earlier };
}

/** A path that supplies nothing would leave the run graded by other files than were meant. */
function problemsWith(path: string, catalog: Catalog, pairs: readonly Pair[]): readonly string[] {
  if (!existsSync(path)) return [`${path} does not exist`];
  const sources = pairs.flatMap((pair) => [pair.case.source.path, pair.condition.source.path]);
  if (sources.some((source) => `${source}/`.startsWith(join(path, "/")))) return [];
  const mistakes = catalog.targets.get(path)?.refused.flatMap((file) => file.problems) ?? [];
  return mistakes.length > 0 ? mistakes : [`${path} holds no case or condition of this run`];
}

/** Gives how many grades changed. */
async function gradeAll(run: StoredRun, pairs: readonly Pair[], options: RegradeOptions): Promise<number> {
  const { writer, settings, progress, interrupted } = options;
  let changed = 0;
  const reworded = new Set<string>();
  const results = Iterator.from(run.results());
  const work = async (): Promise<void> => {
    for (const before of results) {
      if (interrupted.aborted) return;
      const record = run.record(before.id);
      if (!record) {
        progress.warn(`${before.id} has lost its record, and keeps its grade`);
        continue;
      }
      const { index, vars } = record;
      const instance = draw(pairOf(pairs, record), { seed: settings.seed, index, vars });
      if (instance.prompt !== record.prompt) reworded.add(record.case);
      const after = await gradeRecord(record, instance, settings, interrupted);
      await writer.journal(after);
      if (SCORES.some((score) => after[score] !== before[score])) changed++;
      progress.finished(after);
    }
  };
  const workers = await Promise.allSettled(Array.from({ length: settings.concurrency }, work));
  const failure = workers.find((worker) => worker.status === "rejected");
  if (failure && !interrupted.aborted) throw failure.reason;
  for (const id of reworded)
    progress.warn(`case "${id}" now has another prompt than its rollouts were given`);
  return changed;
}

function keepGrades(run: StoredRun): string {
  const folder = join(run.dir, RUN_FILES.earlier);
  mkdirSync(folder, { recursive: true });
  let number = 1;
  while (existsSync(join(folder, `results-${number}.json`))) number++;
  const path = join(folder, `results-${number}.json`);
  replaceFile(path, jsonReport(run));
  return path;
}
