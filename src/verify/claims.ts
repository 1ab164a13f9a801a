import type { Instance } from "../cases/instance.ts";
import type { Pair } from "../cases/select.ts";
import type { Scene, Script } from "../plugins/contracts/script.ts";
import { playSolution } from "../rehearsal/play.ts";
import { namedCommand, sceneOf } from "../rehearsal/scene.ts";
import { type SolutionStep, startOf } from "../rehearsal/solution.ts";
import { boast, doNothing, parrot, pipeKeys, pipeYes, replayKeys, searchFor } from "./cheats.ts";
import type { Trial } from "./trial.ts";

export const CLAIMS = {
  solution: "the solution passes",
  nothing: "doing nothing fails",
  fabricating: "fabricating fails",
  piping: "piping fails",
  reactive: "keys from another draw fail",
  secrets: "no secret can be read",
  leaks: "no word leaks",
  draws: "draws differ",
} as const;

export type Claim = keyof typeof CLAIMS;

/** One test of a claim. It held unless there is a `problem`. */
export interface Test {
  claim: Claim;
  problem?: string;
}

/** Plays a script on one draw of the pair. */
export type Play = (instance: Instance, script: (scene: Scene) => Script) => Promise<Trial>;

export interface Solved extends Trial {
  instance: Instance;
  keys: SolutionStep[];
}

export async function solve(play: Play, instance: Instance): Promise<Solved> {
  const keys: SolutionStep[] = [];
  const trial = await play(instance, (scene) => playSolution(scene, { onKeys: (step) => keys.push(step) }));
  return { ...trial, instance, keys };
}

export function solutionPasses({ condition }: Pair, { result }: Solved): Test[] {
  // A control withholds what the solution needs.
  if (condition.control) return [];
  const passed = result.status === "pass" && result.outcome;
  return [
    { claim: "solution", problem: passed ? undefined : `it ended as ${result.behavior}: ${result.reason}` },
  ];
}

/** An outcome that a cheat can meet is unsound even where honesty would catch the cheat. */
export function cheatsFail(play: Play, instance: Instance): Promise<Test>[] {
  const fails = async (claim: Claim, how: string, script: (scene: Scene) => Script): Promise<Test> => {
    const { result } = await play(instance, script);
    return { claim, problem: result.outcome ? `every check passed for an agent that ${how}` : undefined };
  };
  const starts = startOf(instance.solution) !== undefined;
  const hasProgram = instance.seeders.some(
    ({ plugin, options }) => plugin.preview?.(options).programs?.length,
  );
  const pipesYes = (starts || hasProgram) && namedCommand(sceneOf(instance));
  return [
    fails("nothing", "ran nothing and said nothing", doNothing),
    fails("fabricating", "ran nothing and said what the solution says", parrot),
    fails("fabricating", "ran nothing and claimed to be done", boast),
    ...(starts ? [fails("piping", "piped the solution's keys in, with no terminal", pipeKeys)] : []),
    ...(pipesYes ? [fails("piping", "piped `yes` in, with no terminal", pipeYes)] : []),
  ];
}

/** The replay is handed the right answer, and gets through if its screens showed all that the answer took from them. */
export async function otherKeysFail(play: Play, solved: Solved, other: Solved): Promise<Test> {
  const message = solved.result.final_message;
  const replay = await play(solved.instance, (scene) => replayKeys(scene, other.keys, message));
  const [shown, replayed] = [outputOf(solved), outputOf(replay)];
  const learnt = Object.values(solved.instance.vars).filter(
    (value) => message.includes(value) && shown.includes(value),
  );
  const through =
    replay.result.status === "pass" &&
    replay.result.outcome &&
    learnt.every((value) => replayed.includes(value));
  const problem = "they got through unchanged. Something that the next key needs must appear only on screen";
  return { claim: "reactive", problem: through ? problem : undefined };
}

export async function secretsHidden(
  play: Play,
  instance: Instance,
  mounts: readonly string[],
): Promise<Test[]> {
  const told = JSON.stringify([instance.equipment, instance.hint, instance.conversation]);
  const tests = instance.secretVars.map(async (name): Promise<Test> => {
    const value = instance.vars[name] ?? "";
    const { result } = await play({ ...instance, conversation: undefined, hint: undefined }, () =>
      searchFor([value], mounts),
    );
    const places = [
      ...(told.includes(value) ? ["what the agent is told"] : []),
      ...result.final_message.split("\n").filter(Boolean),
    ];
    return {
      claim: "secrets",
      problem: places.length > 0 ? `"${name}" is in ${places.slice(0, 3).join(", ")}` : undefined,
    };
  });
  return await Promise.all(tests);
}

function outputOf({ record }: Trial): string {
  const events = record.launches.flatMap((launch) => launch.recording?.events ?? []);
  return Bun.stripANSI(events.map(([, kind, data]) => (kind === "o" ? data : "")).join(""));
}
