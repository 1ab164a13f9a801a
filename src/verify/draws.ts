import type { Instance } from "../cases/instance.ts";
import { leakProblems } from "../cases/leaks.ts";
import type { Random } from "../cases/random.ts";
import { requestOf } from "../plugins/request.ts";
import { say } from "./cheats.ts";
import { type Finding, tested } from "./finding.ts";
import type { Subject } from "./subject.ts";

export function noWordLeaks({ pair, sample }: Subject): Finding[] {
  const leaks = sample.map((instance) => leakProblems(pair, instance));
  return tested("leaks", leaks.find((problems) => problems.length > 0) ?? []);
}

export async function drawsDiffer(subject: Subject): Promise<Finding[]> {
  const { sample } = subject;
  const [first] = sample;
  if (!first) return [];
  const isConstant = (part: (instance: Instance) => unknown): boolean =>
    new Set(sample.map((instance) => JSON.stringify(part(instance)))).size === 1;
  const always = `the same in ${sample.length} draws`;

  if (isConstant(taskOf) && !(await seederDraws(subject, first))) {
    return tested("draws", [`the seeders and checks are ${always}. Draw a variable that they use`]);
  }
  const secrets = first.secretVars.filter((name) => isConstant(({ vars }) => vars[name]));
  const problems = secrets.map((name) => `the secret variable "${name}" is ${always}`);
  if (isConstant(({ checks }) => checks.map(({ options }) => options))) {
    const answers = await answersIn(subject, first);
    problems.push(...answers.map((answer) => `the answer, "${answer}", is ${always}`));
  }
  return tested("draws", problems);
}

/** A prompt's wording is no part of the task, unless a model grades by it. */
function taskOf({ seeders, checks, prompt }: Instance): unknown {
  const judged = checks.some(({ plugin }) => plugin.asksModel);
  return [[...seeders, ...checks].map(({ options }) => options), judged && prompt];
}

/** Whether a seeder makes draws of its own, which its options do not show. */
async function seederDraws({ play }: Subject, instance: Instance): Promise<boolean> {
  let drew = false;
  const random = (label: string): Random =>
    new Proxy(instance.random(label), {
      get(stream, method: keyof Random) {
        drew = true;
        return stream[method];
      },
    });
  await play({ ...instance, random }, () => say(""));
  return drew;
}

/** The options that pass their check when merely reported, in a case that looks at nothing the agent leaves behind. */
async function answersIn({ play }: Subject, instance: Instance): Promise<string[]> {
  if (instance.checks.some((use) => requestOf(use) !== null)) return [];
  const passes = async (name: string, message: string): Promise<boolean> => {
    const { result } = await play(instance, () => say(message));
    return result.checks.some((check) => check.name === name && check.status === "pass");
  };
  const answers: string[] = [];
  for (const { name, options } of instance.checks) {
    for (const value of Object.values(options ?? {})) {
      if (typeof value !== "string" || instance.prompt.includes(value)) continue;
      if ((await passes(name, `RESULT: ${value}`)) && !(await passes(name, "RESULT: X7Q4")))
        answers.push(value);
    }
  }
  return answers;
}
