import type { Instance } from "../cases/instance.ts";
import { grade } from "../grade/grade.ts";
import type { JudgeSettings } from "../plugins/contracts/check.ts";
import type { RolloutRecord } from "../record/record.ts";
import type { Ending } from "../record/transcript.ts";
import type { Settings } from "../results/manifest.ts";
import type { RolloutResult } from "../results/rollout-result.ts";
import { resultOf } from "./result-of.ts";
import { pluginTimeout } from "./rollout/rollout.ts";
import { catchingStrays } from "./rollout/strays.ts";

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
  const options = { judge: judgeSettingsOf(settings), signal, timeoutMs: pluginTimeout(settings) };
  const strays: Error[] = [];
  const given = await catchingStrays(
    (error) => strays.push(error),
    () => grade(record, instance, options),
  );
  if (given.status === "error") signal.throwIfAborted();
  const [stray] = strays;
  return resultOf(record, stray ? await grade(spoilt(record, stray), instance, options) : given);
}

function spoilt(record: RolloutRecord, { message }: Error): RolloutRecord {
  const ending: Ending = { kind: "fault", fault: { kind: "harness", message } };
  return { ...record, transcript: { ...record.transcript, ending } };
}
