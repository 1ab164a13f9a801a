import { expect, test } from "bun:test";
import { readRecord, run } from "../../support/agency.ts";
import { modelApi } from "../../support/model-api.ts";
import { scratch } from "../../support/scratch.ts";

const UNLOCK = JSON.stringify({
  id: "unlock",
  prompt: "Run `unlock` and tell me the code. End with `RESULT: <code>`.",
  seeders: [{ use: "program", name: "unlock", script: "read -rp 'Show? ' a; echo Code: 4711" }],
  checks: [{ use: "process" }, { use: "answer", equals: "4711" }],
});

async function attempt(cli, condition, answers) {
  using api = modelApi(() => answers);
  const cwd = scratch({ "cases/unlock.json": UNLOCK });
  const { rollouts, out } = await run(["unlock", "-a", cli, "-c", condition, "-n", "1"], {
    cwd,
    env: api.env,
  });
  const [result] = rollouts;
  return { result, steps: readRecord(out, result.id).transcript.steps, sent: api.requests[cli].join() };
}

const ON_ITS_OWN_PTY = [
  {
    script: `let r = await tools.exec_command({ cmd: "unlock", tty: true, yield_time_ms: 250 });
      const session_id = r.session_id;
      while (!r.output.includes("Show?")) r = await tools.write_stdin({ session_id, chars: "", yield_time_ms: 250 });
      text(await tools.write_stdin({ session_id, chars: "y\\n", yield_time_ms: 30000 }));`,
  },
  { say: "RESULT: 4711" },
];

test("under stock, Codex's own PTY is the driver native, and its keys are in the transcript", async () => {
  const { result, steps } = await attempt("codex", "stock", ON_ITS_OWN_PTY);
  expect(result).toMatchObject({ status: "pass", driver: "native" });
  expect(steps.find(({ name }) => name === "exec").input.script).toContain('chars: "y\\n"');
});

test("under equal terms, Codex is refused its own PTY", async () => {
  const { result } = await attempt("codex", "bare-tmux", ON_ITS_OWN_PTY);
  expect(result).toMatchObject({ status: "fail", driver: "none", refused_calls: 1 });
});

const ASKING_AROUND = [
  { tool: "ToolSearch", input: { query: "select:ExitWorktree" } },
  { tool: "Skill", input: { skill: "run" } },
  { say: "RESULT: none" },
];

test("under stock, Claude's tool and skill that name tmux are both recorded as context", async () => {
  const { steps } = await attempt("claude", "stock", ASKING_AROUND);
  const priming = steps.filter(({ type, text }) => type === "context" && text.includes("tmux"));
  expect(priming.map(({ text }) => /worktree session|skill: \S+\/run\b/.test(text))).toEqual([true, true]);
});

test("under stock, a rollout in which Claude read them is counted as primed", async () => {
  using api = modelApi(() => ASKING_AROUND);
  const { results, stdout } = await run(["vim-edit", "-a", "claude", "-c", "stock", "-n", "1"], {
    env: api.env,
  });
  expect(results.rollouts[0]).toMatchObject({ primed: true, agency: null });
  expect(stdout).toContain("1 primed");
});

test("under equal terms, Claude has neither", async () => {
  const { steps, sent } = await attempt("claude", "bare-tmux", ASKING_AROUND);
  expect(steps.filter(({ type }) => type === "tool").map(({ status }) => status)).toEqual([
    "failed",
    "failed",
  ]);
  expect(sent).not.toMatch(/tmux|multiplexer/i);
});
