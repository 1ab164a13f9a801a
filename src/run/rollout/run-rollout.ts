import type { Collected, RolloutRecord } from "../../record/record.ts";
import { hasRoom } from "../../sandbox/scratch.ts";
import { collect } from "./collect.ts";
import { converse } from "./converse.ts";
import { showLive } from "./live.ts";
import type { Rollout, Site } from "./rollout.ts";
import { seed } from "./seed.ts";
import { Stage } from "./stage.ts";
import { catchingStrays } from "./strays.ts";

/** What a rollout leaves, with no secret in it. */
export interface Attempt {
  record: RolloutRecord;
  stdout: string;
  stderr: string;
}

/**
 * Seeds a sandbox, lets the agent act, and writes down what happened. A fault ends up in the record.
 * It rejects only if `interrupted` aborts or the host cannot go on, and the rollout then does not count.
 */
export async function runRollout(rollout: Rollout, site: Site, interrupted: AbortSignal): Promise<Attempt> {
  const stage = new Stage(rollout, site);
  const interrupt = (): void => stage.fail(interrupted.reason);
  interrupted.addEventListener("abort", interrupt);
  let collected: Collected[] = [];
  try {
    collected = await catchingStrays(stage.fail, () => perform(stage, interrupted));
    requireRoom(stage);
  } finally {
    interrupted.removeEventListener("abort", interrupt);
    await stage.strike();
  }
  if (stage.spoilt) interrupted.throwIfAborted();
  const { redactor, raw } = stage;
  const record = redactor.value(recordOf(stage, collected));
  return { record, stdout: redactor.text(raw.stdout), stderr: redactor.text(raw.stderr) };
}

async function perform(stage: Stage, interrupted: AbortSignal): Promise<Collected[]> {
  try {
    showLive(stage);
    await seed(stage);
    await converse(stage);
    return stage.spoilt ? [] : await collect(stage, interrupted);
  } catch (thrown) {
    stage.fail(thrown);
    return [];
  }
}

function requireRoom({ sandbox, stopped }: Stage): void {
  if (stopped?.kind === "limit" && stopped.limit === "disk") return;
  if (hasRoom(sandbox.workspace)) return;
  throw Object.assign(new Error("the disk that holds the sandboxes is full. Free some room, or set TMPDIR"), {
    code: "ENOSPC",
  });
}

function recordOf(stage: Stage, collected: Collected[]): RolloutRecord {
  const { identity, instance, agent } = stage.rollout;
  return {
    ...identity,
    scripted: agent.scripted,
    prompt: instance.prompt,
    instructions: instance.equipment.instructions,
    vars: { ...instance.vars },
    programs: [...stage.witness.programs],
    transcript: stage.log.finish(stage.stopped ?? { kind: "finished" }),
    launches: [...stage.witness.launches],
    events: stage.events,
    collected,
    hint: stage.hint,
    startedAt: stage.startedAt,
    durationMs: stage.now(),
    attempts: 1,
  };
}
