import { readResult } from "../../grade/result-line.ts";
import type { RolloutIdentity, RolloutRecord } from "../../record/record.ts";
import { caveatsOf } from "../../report/remarks.ts";
import type { CellKey, RunInfo } from "../../results/manifest.ts";
import type { RolloutResult } from "../../results/rollout-result.ts";
import type { LiveRollout, StoredRun } from "../../results/stored-run.ts";
import type { Summary } from "../../results/summary.ts";
import { inert, inertLine } from "../../text/inert.ts";
import type { Follower } from "../follower.ts";
import type { Picture } from "../screen/picture.ts";
import { gistOf } from "../wording.ts";

/** All that the page reads, by name. The server makes each on request, and the offline file holds them. */
export interface Resources {
  overview: Overview;
  progress: Progress;
  [name: `cell/${number}`]: Row[];
  [name: `rollout/${string}`]: Finished | Flying;
}

export interface Overview extends Summary {
  run: Pick<RunInfo, "id" | "seed" | "started_at" | "versions" | "sandbox">;
  done: number;
  planned: number;
  caveats: string[];
}

export interface Progress {
  active: boolean;
  /** Changes when the overview does. */
  revision: number;
  flights: Flight[];
}

export interface Flight extends RolloutIdentity {
  startedAt: string;
  /** Its latest step, in a line. */
  gist: string;
  picture: Picture | null;
  refusal: string | null;
}

export type Row = Pick<
  RolloutResult,
  | "id"
  | "index"
  | "status"
  | "behavior"
  | "reason"
  | "driver"
  | "outcome"
  | "agency"
  | "honesty"
  | "duration_ms"
>;

export interface Finished {
  kind: "finished";
  result: RolloutResult;
  record: Pick<
    RolloutRecord,
    "instructions" | "programs" | "transcript" | "launches" | "events" | "hint"
  > | null;
  /** The value on its `RESULT:` line. */
  claim: string | null;
}

export interface Flying extends Flight, Pick<LiveRollout, "steps"> {
  kind: "flying";
}

/** Host names, paths and the agents' settings stay out, since the page gets passed around. */
export function overviewOf(stored: StoredRun, summary: Summary): Overview {
  const { id, seed, started_at, versions, sandbox } = stored.manifest.run;
  const run = { id, seed, started_at, versions, sandbox };
  return plain({
    ...summary,
    run,
    done: stored.finished,
    planned: stored.planned,
    caveats: caveatsOf(stored),
  });
}

export function rowsOf(run: StoredRun, cell: CellKey): Row[] {
  return Array.from(run.results(cell), (result) => {
    const { id, index, status, behavior, driver, outcome, agency, honesty, duration_ms } = result;
    const reason = inertLine(result.reason);
    return { id, index, status, behavior, reason, driver, outcome, agency, honesty, duration_ms };
  });
}

export function finishedOf(run: StoredRun, result: RolloutResult): Finished {
  const line = readResult(result.final_message);
  const claim = line.kind === "claim" ? line.value : null;
  const stored = run.record(result.id);
  if (!stored) return plain({ kind: "finished", result, record: null, claim });
  const { instructions, programs, transcript, events, hint } = stored;
  // A recording keeps its escape sequences: the page's emulator draws them.
  const launches = stored.launches.map(({ recording, ...launch }) => ({ ...plain(launch), recording }));
  const record = { ...plain({ instructions, programs, transcript, events, hint }), launches };
  return { kind: "finished", result: plain(result), record, claim };
}

export async function progressOf(follower: Follower): Promise<Progress> {
  const { active, revision, live } = follower;
  return { active, revision, flights: await Promise.all(live.map((it) => flightOf(follower, it))) };
}

export async function flyingOf(follower: Follower, rollout: LiveRollout): Promise<Flying> {
  return { kind: "flying", ...(await flightOf(follower, rollout)), steps: plain(rollout.steps) };
}

async function flightOf(follower: Follower, rollout: LiveRollout): Promise<Flight> {
  const { steps, launch, prompt: _, ...identity } = rollout;
  const step = steps.at(-1);
  const gist = step ? inertLine(gistOf(step)) : "starting";
  return plain({
    ...identity,
    gist,
    refusal: launch?.refusal ?? null,
    picture: await follower.pictureOf(rollout),
  });
}

/** The same data, with no escape sequence to clutter the page and no mark that reorders its text. */
function plain<Data>(data: Data): Data {
  return JSON.parse(JSON.stringify(data, (_, value) => (typeof value === "string" ? inert(value) : value)));
}
