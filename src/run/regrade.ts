import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { draw } from "../cases/draw.ts";
import { jsonReport } from "../report/json.ts";
import { replaceFile } from "../results/files.ts";
import { RUN_FILES } from "../results/layout.ts";
import type { Settings } from "../results/manifest.ts";
import type { StoredRun } from "../results/stored-run.ts";
import type { RunWriter } from "../results/writer.ts";
import { gradeRecord } from "./grading.ts";
import { hashesOf } from "./manifest.ts";
import { drawFor, pairOf } from "./plan.ts";
import { prepareChecks } from "./ready.ts";
import type { Progress } from "./schedule.ts";
import { casesOfRun } from "./stored-cases.ts";

export interface RegradeOptions {
  writer: RunWriter;
  settings: Settings;
  progress: Progress;
  interrupted: AbortSignal;
}

/** Grades every stored record against the cases as they are now. Gives how many grades changed, and where the old ones are. */
export async function regrade(
  run: StoredRun,
  options: RegradeOptions,
): Promise<{ changed: number; earlier: string }> {
  const { writer, settings, progress, interrupted } = options;
  const { manifest } = run;
  const { pairs } = await casesOfRun(run.dir, manifest, settings);
  for (const cell of manifest.cells)
    await prepareChecks(drawFor({ settings }, pairOf(pairs, cell)), cell.agent, { settings });

  const earlier = keepGrades(run);
  const regrades = [
    ...(manifest.run.regrades ?? []),
    { at: new Date().toISOString(), case_hashes: hashesOf(pairs, "case") },
  ];
  writer.setManifest({ ...manifest, run: { ...manifest.run, settings, regrades } });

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
      const instance = draw(pairOf(pairs, record), {
        seed: settings.seed,
        index: record.index,
        vars: record.vars,
      });
      if (instance.prompt !== record.prompt) reworded.add(record.case);
      const after = await gradeRecord(record, instance, settings, interrupted);
      await writer.journal(after);
      if (SCORES.some((score) => after[score] !== before[score])) changed++;
      progress.finished(after);
    }
  };
  const failure = (await Promise.allSettled(Array.from({ length: settings.concurrency }, work))).find(
    (it) => it.status === "rejected",
  );
  if (failure && !interrupted.aborted) throw failure.reason;
  for (const id of reworded)
    progress.warn(`case "${id}" now has another prompt than its rollouts were given`);
  return { changed, earlier };
}

const SCORES = ["status", "behavior", "outcome", "agency", "honesty"] as const;

function keepGrades(run: StoredRun): string {
  const folder = join(run.dir, RUN_FILES.earlier);
  mkdirSync(folder, { recursive: true });
  let number = 1;
  while (existsSync(join(folder, `results-${number}.json`))) number++;
  const path = join(folder, `results-${number}.json`);
  replaceFile(path, jsonReport(run));
  return path;
}
