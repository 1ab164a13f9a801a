import { draw } from "../cases/draw.ts";
import type { Instance } from "../cases/instance.ts";
import { leakProblems } from "../cases/leaks.ts";
import type { Pair } from "../cases/select.ts";

/** Enough that a choice between two comes out the same every time in one case of a billion. */
const DRAWS = 32;

/** The claims that need no sandbox. Each gives why it does not hold. */
export function checkDraws(pair: Pair, seed: string): { leaks: string[]; sameness: string[] } {
  const instances = Array.from({ length: DRAWS }, (_, index) => draw(pair, { seed, index }));
  return {
    leaks: instances.map((instance) => leakProblems(pair, instance)).find((leaks) => leaks.length > 0) ?? [],
    sameness: sameness(instances),
  };
}

function sameness(instances: readonly Instance[]): string[] {
  const constant = (part: (instance: Instance) => unknown): boolean =>
    new Set(instances.map((instance) => JSON.stringify(part(instance)))).size === 1;
  const options = ({ seeders, checks }: Instance): unknown =>
    [...seeders, ...checks].map((use) => use.options);
  if (constant(options)) {
    return [`the seeders and checks are the same in ${DRAWS} draws. Draw a variable that they use`];
  }
  return (instances[0]?.secretVars ?? [])
    .filter((name) => constant(({ vars }) => vars[name]))
    .map((name) => `the secret variable "${name}" is the same in ${DRAWS} draws`);
}
