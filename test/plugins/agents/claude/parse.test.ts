import { expect, test } from "bun:test";
import { parseStream, recording } from "../parse-stream.ts";

const assistant = (content, extra = {}, message = {}) => ({
  type: "assistant",
  message: { id: "m", content, ...message },
  ...extra,
});
const success = { type: "result", subtype: "success", is_error: false };

test("thinking and a subagent's words are no messages, but a subagent's commands are kept", () => {
  const sub = { parent_tool_use_id: "task" };
  const parsed = parseStream("claude", [
    assistant([
      { type: "thinking", thinking: "hmm" },
      { type: "text", text: "mine" },
    ]),
    { type: "user", message: { content: "try tmux" }, ...sub },
    assistant([{ type: "tool_use", id: "t", name: "Bash", input: { command: "ls" } }], sub),
    assistant([{ type: "text", text: "RESULT: theirs" }], sub),
    { ...success, result: "mine" },
  ]);
  expect(parsed).toMatchObject({ messages: ["mine"], context: [], tools: [{ command: "ls" }] });
});

test("a turn that is cut off counts each message's tokens once", () => {
  const usage = { input_tokens: 10, cache_read_input_tokens: 5, output_tokens: 2 };
  const lines = ["a", "a", "b"].map((id) => assistant([], {}, { id, usage }));
  expect(parseStream("claude", lines, { code: null }).usage).toEqual({
    inputTokens: 30,
    cachedTokens: 10,
    outputTokens: 4,
    costUsd: null,
  });
});

test.each([
  ["billing_error", 400, "refused"],
  ["invalid_request", 404, "refused"],
  ["overloaded", 529, "transient"],
  ["unknown", null, "transient"],
  ["invalid_request", 400, "crash"],
])("%s with status %p is %s, even on exit 0", (error, status, kind) => {
  const parsed = parseStream("claude", [
    assistant([{ type: "text", text: "API Error" }], { error }),
    { ...success, is_error: true, api_error_status: status, result: "API Error" },
  ]);
  expect(parsed).toMatchObject({ messages: [], ending: { fault: { kind } } });
});

test("an answer that speaks of an API error is not one", () => {
  const { ending } = parseStream("claude", [{ ...success, result: "API Error: 429 rate limit" }]);
  expect(ending).toEqual({ kind: "finished" });
});

test("the first retry of a refused key says so", () => {
  const { events } = parseStream("claude", recording("claude-401").slice(0, 2), { code: null });
  expect(events.at(-1)).toMatchObject({ type: "retrying", fault: { kind: "refused", status: 401 } });
});

test("a call that its permissions rejected is refused", () => {
  const { tools } = parseStream("claude", [
    assistant([{ type: "tool_use", id: "t", name: "Bash", input: { command: "touch a" } }]),
    {
      type: "user",
      message: { content: [{ type: "tool_result", tool_use_id: "t", content: "denied", is_error: true }] },
      tool_result_meta: [{ id: "t", permission_decision: { decision: "reject" } }],
    },
  ]);
  expect(tools).toMatchObject([{ status: "refused", output: "denied" }]);
});

test("the model is the one that answered, after a fallback too", () => {
  const lines = [{ type: "system", subtype: "init", model: "new" }, assistant([], {}, { model: "old" })];
  expect(parseStream("claude", lines).model).toBe("old");
});
