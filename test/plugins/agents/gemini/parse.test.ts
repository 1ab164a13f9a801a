import { expect, test } from "bun:test";
import { parseStream } from "../parse-stream.ts";

const delta = (content) => ({ type: "message", role: "assistant", content, delta: true });

test("the pieces of a message are joined, and kept when the turn is cut off", () => {
  expect(parseStream("gemini", [delta("RESU"), delta("LT: 4")], { code: null }).messages).toEqual([
    "RESULT: 4",
  ]);
});

test("a retry comes after the words before it, so that they do not seem to end it", () => {
  const { events } = parseStream("gemini", [delta("so"), "2> Attempt 1 failed with status 503. Retrying"], {
    code: null,
  });
  expect(events).toMatchObject([
    { type: "message" },
    { type: "retrying", fault: { kind: "transient", status: 503 } },
  ]);
});

test.each([
  [144, "[API Error: API key not valid. Please pass a valid API key.]", "", "refused"],
  [173, "You have exhausted your daily quota on this model.", "", "refused"],
  [
    1,
    "[API Error: not found]",
    "Error when talking to Gemini API at x ModelNotFoundError: not found",
    "refused",
  ],
  [247, "[API Error: overloaded]", "", "transient"],
  [1, "[API Error: exception TypeError: fetch failed sending request]", "", "transient"],
  [144, "[API Error: too many tokens]", "", "crash"],
])("exit %d with %p %p is %s", (code, message, stderr, kind) => {
  const { ending } = parseStream("gemini", [{ type: "result", status: "error", error: { message } }], {
    code,
    stderr,
  });
  expect(ending.fault).toMatchObject({ kind, message });
});

test("a login that is refused before any event is refused", () => {
  const { ending } = parseStream("gemini", [], { code: 41, stderr: "no credentials\n" });
  expect(ending.fault).toEqual({ kind: "refused", message: "no credentials" });
});

test("an exit code with no result is not read as an HTTP status", () => {
  expect(parseStream("gemini", [delta("so")], { code: 145 }).ending).toBeUndefined();
});
