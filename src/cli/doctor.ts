import { diagnose } from "../doctor/diagnose.ts";
import { diagnosisText } from "../doctor/text.ts";
import { inertJson } from "../report/json.ts";
import { stdoutScreen } from "../report/layout.ts";
import { command, EXIT, print } from "./command.ts";
import { onInterrupt } from "./interrupt.ts";
import { log } from "./log.ts";
import { RUN_FLAGS, settingsFrom } from "./run-flags.ts";

export default command({
  name: "doctor",
  description: "Check that this host is ready: its sandbox, programs, agent CLIs and keys",
  operands: { name: "target", description: "Cases, sets or paths whose programs to look for (default: all)" },
  flags: {
    agent: { ...RUN_FLAGS.agent, description: "Agents that must be ready (default: show all, require none)" },
    live: { type: "boolean", description: "Spend one small real rollout on each ready agent" },
    timeout: { ...RUN_FLAGS.timeout, description: "For each live rollout (default: 2m)" },
    command: RUN_FLAGS.command,
    plugin: RUN_FLAGS.plugin,
    sandbox: RUN_FLAGS.sandbox,
    json: { type: "boolean", description: "Print the findings as JSON" },
  },
  examples: [
    "agency doctor",
    "agency doctor --agent claude,codex --json",
    "agency doctor --live -a claude:haiku",
  ],
  async run({ operands, flags: { live, json, ...flags } }) {
    const settings = settingsFrom(operands, { timeout: "2m", ...flags, rehearse: false });
    const options = live ? { log: log.log, interrupted: onInterrupt() } : undefined;
    const findings = await diagnose(settings, options).catch((thrown: unknown) => {
      if (!options?.interrupted.aborted) throw thrown;
    });
    if (!findings) return EXIT.interrupted;
    const problems = findings.filter(({ status }) => status === "problem");
    const ready = problems.length === 0;
    await print(json ? `${inertJson({ ready, findings }, 2)}\n` : diagnosisText(findings, stdoutScreen()));
    if (ready) return EXIT.ok;
    return problems.every(({ area }) => area === "live") ? EXIT.infrastructure : EXIT.usage;
  },
});
