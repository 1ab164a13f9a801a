import { expect, test } from "bun:test";
import { parseStream, recording } from "../parse-stream.ts";

test.each([
  ["Quota exceeded. Check your plan and billing details.", "refused"],
  ["unexpected status 404 Not Found: no such model", "refused"],
  ["We’re currently experiencing high demand, which may cause temporary errors.", "transient"],
  ["unexpected status 503 Service Unavailable", "transient"],
  ["Connection failed: error sending request", "transient"],
  ["Codex ran out of room in the model's context window.", "crash"],
])("a turn that fails with %p is %s", (message, kind) => {
  const { ending } = parseStream("codex", [{ type: "turn.failed", error: { message } }], { code: 1 });
  expect(ending.fault).toMatchObject({ kind, message });
});

test("a turn that recovers from an error is finished", () => {
  const lines = recording("codex-success");
  lines.splice(2, 0, JSON.stringify({ type: "error", message: "Reconnecting... 1/5" }));
  expect(parseStream("codex", lines).ending).toEqual({ kind: "finished" });
});

test("a file edit is a tool call, and reasoning is no message", () => {
  const changes = [{ path: "a", kind: "add" }];
  const items = [
    { id: "0", type: "reasoning", text: "hmm" },
    { id: "1", type: "file_change", changes, status: "completed" },
  ];
  const parsed = parseStream(
    "codex",
    items.map((item) => ({ type: "item.completed", item })),
  );
  expect(parsed).toMatchObject({
    messages: [],
    tools: [{ name: "file_change", input: { changes }, status: "ok" }],
  });
});

test("a command in mixed quotes comes out as it went in", () => {
  expect(parseStream("codex", recording("codex-pty")).tools[0].command).toBe(
    "tty; read -p 'name? ' x; echo got=$x",
  );
});

test("the first retry of a refused key says so, without Codex's count of tries", () => {
  const { events } = parseStream("codex", recording("codex-401").slice(0, 3), { code: null });
  const fault = { kind: "refused", status: 401, message: expect.stringMatching(/^unexpected status 401/) };
  expect(events.at(-1)).toEqual({ type: "retrying", fault });
});
