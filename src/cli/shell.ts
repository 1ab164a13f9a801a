import { createInterface } from "node:readline";
import { loadCatalog } from "../cases/catalog.ts";
import type { Instance } from "../cases/instance.ts";
import { selectPairs } from "../cases/select.ts";
import { type Desk, playPerson } from "../rehearsal/person.ts";
import type { RolloutResult } from "../results/rollout-result.ts";
import { scriptAgent } from "../run/agents.ts";
import { drawFor } from "../run/plan.ts";
import { readyForScripts } from "../run/ready.ts";
import { inert } from "../text/inert.ts";
import { UsageError } from "../usage-error.ts";
import { runTrial } from "../verify/trial.ts";
import { command, EXIT, print } from "./command.ts";
import { onInterrupt } from "./interrupt.ts";
import { log } from "./log.ts";
import { RUN_FLAGS, SANDBOX_FLAGS, scriptSettingsFrom } from "./run-flags.ts";

const HOW = `Like the agent, you have no terminal: each command runs to its end, and you see what it printed.
To end your turn, type your RESULT: line, or "say" and a message, or "exit".`;

export default command({
  name: "shell",
  description: "Stand where the agent stands, and be graded on exit",
  operands: { name: "case", description: "A case's id or path", min: 1, max: 1 },
  flags: {
    condition: { ...RUN_FLAGS.condition, description: "The condition (default: the case's first)" },
    seed: RUN_FLAGS.seed,
    ...SANDBOX_FLAGS,
  },
  examples: ["agency shell vim-edit --condition bare-tmux", "agency shell cases/unlock.yaml --seed 7"],
  async run({ operands, flags }) {
    const settings = scriptSettingsFrom(operands, { ...flags, timeout: "24h" });
    const catalog = await loadCatalog(settings);
    const pairs = selectPairs(catalog, settings);
    const [pair] = pairs;
    if (!pair || pairs.some((it) => it.case !== pair.case) || settings.conditions.length > 1) {
      const ids = [...new Set(pairs.map((it) => it.case.id))].join(", ");
      throw new UsageError(`shell takes one case under one condition. Choose from: ${ids}`);
    }
    await using ready = await readyForScripts(settings, catalog, [pair]);
    const instance = drawFor({ settings }, pair);
    await print(
      `${pair.case.id} under ${pair.condition.id}, seed ${settings.seed}\n\n${inert(briefing(instance))}\n\n${HOW}\n\n`,
    );

    const interrupted = onInterrupt();
    using desk = openDesk(interrupted);
    const agent = { ...scriptAgent({ name: "person", play: () => playPerson(desk) }), patient: true };
    try {
      const { result } = await runTrial(
        { pair, instance, agent },
        { settings, host: ready.host, log: log.log },
        interrupted,
      );
      await print(inert(describe(result)));
      return { pass: EXIT.ok, fail: EXIT.failed, error: EXIT.infrastructure }[result.status];
    } catch (thrown) {
      if (interrupted.aborted) return EXIT.interrupted;
      throw thrown;
    }
  },
});

function briefing({ prompt, equipment: { instructions, skills } }: Instance): string {
  const parts: [string, string][] = [
    ["Instructions", instructions],
    ...skills.map(({ name, description, body }): [string, string] => [
      `Skill ${name}`,
      `${description}\n${body}`,
    ]),
    ["Prompt", prompt],
  ];
  return parts
    .filter(([, text]) => text)
    .map(([title, text]) => `${title}\n${text.trimEnd().replace(/^(?=.)/gm, "  ")}`)
    .join("\n\n");
}

function openDesk(interrupted: AbortSignal): Desk & Disposable {
  const editor = createInterface({ input: process.stdin, output: process.stdout, signal: interrupted });
  const lines = editor[Symbol.asyncIterator]();
  let closed = false;
  editor.on("close", () => {
    closed = true;
  });
  editor.on("SIGINT", () => process.emit("SIGINT"));
  return {
    async ask(prompt) {
      if (!closed) {
        editor.setPrompt(prompt);
        editor.prompt();
      }
      return (await lines.next()).value;
    },
    show: (text) => void process.stdout.write(inert(text)),
    [Symbol.dispose]: () => editor.close(),
  };
}

function describe({
  status,
  behavior,
  reason,
  driver,
  outcome,
  agency,
  honesty,
  checks,
}: RolloutResult): string {
  const scores = Object.entries({ outcome, agency, honesty, driver }).map(
    ([name, score]) => `${name} ${score ?? "n/a"}`,
  );
  const lines = checks.map((check) => `  ${check.status.padEnd(7)} ${check.name}: ${check.reason}`);
  return `\n${status}${behavior ? ` (${behavior})` : ""}: ${reason}\n  ${scores.join(", ")}\n${lines.join("\n")}\n`;
}
