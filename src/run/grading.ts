import type { Instance } from "../cases/instance.ts";
import { grade } from "../grade/grade.ts";
import type { JudgeSettings } from "../plugins/contracts/check.ts";
import type { RolloutRecord } from "../record/record.ts";
import type { Settings } from "../results/manifest.ts";
import type { RolloutResult } from "../results/rollout-result.ts";
import { resultOf } from "./result-of.ts";
import { pluginTimeout } from "./rollout/rollout.ts";

export function judgeSettingsOf({ judge, rubric, rubric_name, rubric_dir }: Settings): JudgeSettings {
  return { model: judge, rubric, rubricName: rubric_name, rubricDir: rubric_dir };
}

/** Grades a record, fresh or stored. An interrupted grading rejects, so that it is never taken for a check's error. */
export async function gradeRecord(
  record: RolloutRecord,
  instance: Instance,
  settings: Settings,
  signal: AbortSignal,
): Promise<RolloutResult> {
  const given = await grade(record, instance, {
    judge: judgeSettingsOf(settings),
    signal,
    timeoutMs: pluginTimeout(settings),
  });
  if (given.status === "error") signal.throwIfAborted();
  return resultOf(record, given);
}
