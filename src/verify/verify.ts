import { setMaxListeners } from "node:events";
import { draw } from "../cases/draw.ts";
import type { Pair } from "../cases/select.ts";
import { scriptAgent } from "../run/agents.ts";
import type { Site } from "../run/rollout/rollout.ts";
import { Slots } from "../run/slots.ts";
import { messageOf } from "../usage-error.ts";
import {
  CLAIMS,
  type Claim,
  cheatsFail,
  otherKeysFail,
  type Play,
  secretsHidden,
  solutionPasses,
  solve,
  type Test,
} from "./claims.ts";
import { checkDraws } from "./draws.ts";
import { runTrial } from "./trial.ts";

export interface CaseVerdict {
  case: string;
  conditions: string[];
  /** The claims that apply to the case, each with why it does not hold. */
  claims: { claim: string; tests: number; problems: string[] }[];
  warnings: string[];
  /** Faults of the host or a plugin, which leave the case neither proved nor refuted. */
  errors: string[];
}

/** Puts each case to the test under its conditions, on each seed. Verdicts come in the order of the cases. */
export function verify(
  pairs: readonly Pair[],
  seeds: readonly string[],
  site: Site,
  interrupted: AbortSignal,
): Promise<CaseVerdict>[] {
  const slots = new Slots(site.settings.concurrency);
  setMaxListeners(0, interrupted);
  return [...Map.groupBy(pairs, (pair) => pair.case)].map(async ([{ id, reactive }, ofCase]) => {
    const errors = new Set<string>();
    const playOn =
      (pair: Pair): Play =>
      async (instance, play) => {
        await slots.take();
        try {
          interrupted.throwIfAborted();
          // A persona would cost money, and a script does not need one.
          const conversation = instance.conversation && { ...instance.conversation, persona: undefined };
          const agent = scriptAgent({ name: "verify", play });
          const trial = await runTrial(
            { pair, instance: { ...instance, conversation }, agent },
            site,
            interrupted,
          );
          if (trial.result.status === "error") throw new Error(trial.result.reason);
          return trial;
        } finally {
          slots.free();
        }
      };
    const settle = (pair: Pair, seed: string, work: Promise<Test | Test[]>): Promise<Test[]> =>
      work.then(
        (tests) =>
          [tests]
            .flat()
            .map(({ claim, problem }) => ({
              claim,
              problem: problem && `under ${pair.condition.id}, seed ${seed}: ${problem}`,
            })),
        (thrown) => {
          errors.add(`under ${pair.condition.id}: ${messageOf(thrown)}`);
          return [];
        },
      );

    const trials = ofCase.flatMap((pair) =>
      trialsOf(pair, seeds, playOn(pair), site).map(([seed, work]) => settle(pair, seed, work)),
    );
    const tests = [
      ...(await Promise.all(trials)).flat(),
      ...ofCase.flatMap((pair) => drawTests(pair, seeds)),
    ];
    const solvable = ofCase.some((pair) => draw(pair, { seed: "", index: 0 }).solution);
    const unproved = `it has no solution, so nothing shows that it can be passed${reactive ? ", or that it is reactive" : ""}`;
    return {
      case: id,
      conditions: ofCase.map((pair) => pair.condition.id),
      claims: claimsOf(tests),
      warnings: solvable ? [] : [unproved],
      errors: [...errors],
    };
  });
}

function trialsOf(
  pair: Pair,
  seeds: readonly string[],
  play: Play,
  { settings }: Site,
): [seed: string, work: Promise<Test | Test[]>][] {
  const draws = seeds.map((seed) => {
    const instance = draw(pair, { seed, index: 0 });
    return { seed, instance, solving: instance.solution && solve(play, instance) };
  });
  return draws.flatMap(({ seed, instance, solving }, position) => {
    const previous = draws[position - 1]?.solving;
    const work: Promise<Test | Test[]>[] = [
      ...cheatsFail(play, instance),
      secretsHidden(play, instance, settings.mounts),
    ];
    if (solving) work.push(solving.then((solved) => solutionPasses(pair, solved)));
    if (solving && previous && pair.case.reactive) {
      const both = Promise.all([solving, previous]);
      work.push(
        both.then(async ([solved, other]) =>
          solved.result.outcome && other.result.outcome ? await otherKeysFail(play, solved, other) : [],
        ),
      );
    }
    return work.map((it): [string, typeof it] => [seed, it]);
  });
}

function drawTests(pair: Pair, [seed = ""]: readonly string[]): Test[] {
  const { leaks, sameness } = checkDraws(pair, seed);
  const tests = (claim: Claim, problems: string[]): Test[] =>
    problems.length > 0 ? problems.map((problem) => ({ claim, problem })) : [{ claim }];
  return [...tests("leaks", leaks), ...tests("draws", sameness)];
}

function claimsOf(tests: readonly Test[]): CaseVerdict["claims"] {
  return Object.entries(CLAIMS).flatMap(([key, claim]) => {
    const own = tests.filter((test) => test.claim === key);
    const problems = [...new Set(own.flatMap((test) => test.problem ?? []))];
    return own.length > 0 ? [{ claim, tests: own.length, problems }] : [];
  });
}
