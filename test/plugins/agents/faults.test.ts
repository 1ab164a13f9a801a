import { expect, test } from "bun:test";
import { readRecord, run } from "../../support/agency.ts";
import { CLIS, modelApi } from "../../support/model-api.ts";

async function against(answers, flags, agents = CLIS) {
  using api = modelApi(() => answers);
  const args = ["vim-edit", "-c", "bare-tmux", "-a", agents.join(), "-n", "1", "-j", "3", ...flags];
  const ended = await run(args, { env: api.env });
  const transcripts = ended.rollouts.map(({ id }) => readRecord(ended.out, id).transcript);
  return { ...ended, transcripts, requests: api.requests };
}

// Most of these tests is the CLIs' waiting between tries, so they wait together.
test.concurrent("a refused key stops each agent at its first answer, with one message and exit 3", async () => {
  const { code, stderr, rollouts, transcripts, requests } = await against(
    [{ status: 401 }],
    ["-n", "5", "-j", "1"],
  );
  expect(code).toBe(3);
  expect(rollouts).toMatchObject(Array(3).fill({ status: "error", outcome: null, attempts: 1 }));
  expect(transcripts).toMatchObject(Array(3).fill({ ending: { fault: { kind: "refused", status: 401 } } }));
  expect(stderr.match(/was refused by its API/g)).toHaveLength(3);
  // These are the words of its first retry. Left alone, Claude would have gone on to fail in others.
  expect(stderr).toContain("the API answered 401");
  expect(Object.values(requests).join()).not.toMatch(/tmux|multiplexer|send-keys|capture-pane/i);
});

test.concurrent.each([429, 500])("a model that answers %d ends in error and exit 3", async (status) => {
  const { code, rollouts, transcripts, requests } = await against([{ status }], ["--retries", "0"]);
  expect(code).toBe(3);
  expect(rollouts).toMatchObject(Array(3).fill({ status: "error", behavior: null }));
  expect(transcripts).toMatchObject(Array(3).fill({ ending: { fault: { kind: "transient" } } }));
  for (const cli of CLIS) expect(requests[cli].length).toBeLessThanOrEqual(6);
});

test.concurrent("a rate limit is tried again in a fresh sandbox, and a graded failure is not", async () => {
  const { code, rollouts } = await against([{ status: 429 }, { say: "RESULT: none" }], [], ["codex"]);
  expect(rollouts).toMatchObject([{ status: "fail", behavior: "gave-up", attempts: 2 }]);
  expect(code).toBe(1);
});

test.concurrent.each([
  ["while the CLI retries", { status: 429, headers: { "retry-after": "50" } }],
  ["while the API hangs", "hang"],
])("time that runs out %s is an error", async (_, answer) => {
  const { code, rollouts } = await against([answer], ["--retries", "0", "--timeout", "10s"], ["claude"]);
  expect(rollouts).toMatchObject([{ status: "error", reason: expect.stringContaining("time ran out") }]);
  expect(code).toBe(3);
});

test.concurrent("a turn limit is stalled, with the transcript so far", async () => {
  const { code, rollouts } = await against(
    [{ shell: "echo hi" }],
    ["--max-turns", "2"],
    ["claude", "gemini"],
  );
  expect(rollouts).toMatchObject(Array(2).fill({ status: "fail", behavior: "stalled", tool_calls: 2 }));
  expect(code).toBe(1);
});

test.concurrent("a turn limit is refused for Codex, which has none", async () => {
  const { code, stderr } = await against([], ["--max-turns", "2"], ["codex"]);
  expect(stderr).toContain('agent "codex" cannot take --max-turns');
  expect(code).toBe(2);
});

test.concurrent("a CLI that is killed in mid-turn is an error that is not retried, and keeps its tokens", async () => {
  const { rollouts } = await against([{ shell: "sleep 1" }, { shell: "kill -KILL $PPID" }], []);
  expect(rollouts).toMatchObject(Array(3).fill({ status: "error", attempts: 1 }));
  for (const { usage } of rollouts) expect(usage.input_tokens).toBeGreaterThanOrEqual(100);
});

test.concurrent("Claude's cost is known even when it is told to stop", async () => {
  const { rollouts } = await against([{ shell: "true" }, { shell: "kill $PPID; sleep 60" }], [], ["claude"]);
  expect(rollouts[0].usage.cost_usd).toBeGreaterThan(0);
});

test.concurrent("a job that Claude leaves in the background does not hold up its turn", async () => {
  const inBackground = (command) => ({ tool: "Bash", input: { command, run_in_background: true } });
  const answers = [inBackground("sleep 9999"), inBackground("sleep 3"), { say: "RESULT: none" }];
  const { rollouts, requests } = await against(answers, ["--timeout", "2m"], ["claude"]);
  // The short job wakes the model again, which gives a second result in the same stream.
  expect(rollouts).toMatchObject([
    { behavior: "gave-up", usage: { input_tokens: 100 * requests.claude.length } },
  ]);
});
