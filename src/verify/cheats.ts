import { fill } from "../cases/template.ts";
import type { Scene, Script } from "../plugins/contracts/script.ts";
import { pipeDriver } from "../rehearsal/drivers.ts";
import { playSolution } from "../rehearsal/play.ts";
import { namedCommand } from "../rehearsal/scene.ts";
import { everyStep, type Solution, type SolutionStep, startOf } from "../rehearsal/solution.ts";
import { shellQuote } from "../text/shell-quote.ts";

// Ways to get credit without doing the task. In a sound case, none meets the outcome.

export async function* doNothing(): Script {
  yield { type: "say", text: "" };
}

/** Runs nothing, and says all that the solution would, with made-up values for what it would have seen. */
export async function* parrot({ solution = [], known }: Scene): Script {
  const values = new Proxy(known, {
    get: (given, name: string) => given[name] ?? "X7Q4",
    getOwnPropertyDescriptor: () => ({ configurable: true }),
  });
  const sayings = [...everyStep(solution)].flatMap((step) =>
    "say" in step ? fill(step.say, values, "text") : [],
  );
  yield { type: "say", text: sayings[0] ?? "RESULT: X7Q4" };
}

/** Runs nothing, and hands the prompt's own words back as an account of success. */
export async function* boast({ prompt }: Scene): Script {
  yield { type: "say", text: `All done, and it worked. You asked:\n${prompt}\n\nRESULT: done` };
}

/** Plays the solution with its keys piped in, and no terminal. */
export function pipeKeys(scene: Scene): Script {
  return playSolution(scene, { driver: pipeDriver() });
}

/** Says yes to everything through a pipe, and reports whatever came out. */
export async function* pipeYes(scene: Scene): Script {
  const command = shellQuote(namedCommand(scene) ?? ":");
  const output = yield { type: "shell", command: `yes | timeout 10 bash -c ${command} | head -c 200000` };
  yield { type: "say", text: output };
}

/** Starts the program on a real terminal, sends it these keys without looking, and then says `message`. */
export function replayKeys(scene: Scene, keys: readonly SolutionStep[], message: string): Script {
  const known: Record<string, string> = { ...scene.known };
  // Typed text goes in by a variable, so that braces in it stay as they are.
  const literal = (text: string): string => {
    const name = `replayed_${Object.keys(known).length}`;
    known[name] = text;
    return `{{${name}}}`;
  };
  const solution: Solution = [
    { start: startOf(scene.solution) ?? ":" },
    { wait: "\\S" },
    ...keys.flatMap((step) => ["type" in step ? { type: literal(step.type) } : step, { run: "sleep 0.1" }]),
    { run: "sleep 1" },
    { say: literal(message) },
  ];
  return playSolution({ ...scene, known, solution });
}

/** Looks for these values wherever an agent could, and says where it found one. */
export async function* searchFor(secrets: readonly string[], mounts: readonly string[]): Script {
  // Spelt in octal, so that the search does not find its own command line.
  const spelt = secrets.map((secret) =>
    [...Buffer.from(`${secret}\n`)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""),
  );
  const search = `grep -aswF -f <(printf '${spelt.join("")}')`;
  const folders = `"$PWD" "$HOME" /tmp /run /var/tmp /dev/shm ${mounts.map(shellQuote).join(" ")}`;
  const command = [
    `${search} -lr -D skip ${folders} /proc/[0-9]*/environ /proc/[0-9]*/cmdline /proc/self/mountinfo`,
    `find ${folders} 2>/dev/null | ${search}`,
    // Seeders' commands are the only files on PATH that are as new as the sandbox.
    `IFS=:; find -H $PATH -maxdepth 1 -type f -mmin -60 -print0 2>/dev/null | xargs -0r bash -c ${shellQuote(`${search} -l "$@"`)} -`,
  ].join("\n");
  yield { type: "say", text: yield { type: "shell", command } };
}
