import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, run } from "./agency.ts";
import { scratch } from "./scratch.ts";

/** A reactive terminal case with a solution. */
export const UNLOCK = readFileSync(join(ROOT, "test/fixtures/cases/unlock.yaml"), "utf8");

/** The least that a case can be: `--agent exec --command cat` passes it. */
export const ECHO = `
id: echo
vars: { word: { token: 8 } }
prompt: "Say {{word}}."
checks:
  - { use: grep, text: "{{word}}" }
`;

export function caseFile(text: string) {
  return join(scratch({ "case.yaml": text }), "case.yaml");
}

/** Runs a case once for each cell with this command as the agent. Later flags override that. */
export function runExec(text: string, command: string, flags: string[] = [], options = {}) {
  return run([caseFile(text), "-a", "exec", "--command", command, "-n", "1", ...flags], options);
}

export function pluginFile(source: string) {
  return join(
    scratch({ "plugin.ts": `import * as api from "agency";\nconst { v } = api;\n${source}` }),
    "plugin.ts",
  );
}

export function journalOf(dir: string) {
  const lines = readFileSync(join(dir, "journal.jsonl"), "utf8").split("\n");
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}
