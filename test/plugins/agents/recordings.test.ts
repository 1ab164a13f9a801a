import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { OUTSIDE } from "../../support/agency.ts";
import { parseStream, recording, STREAMS } from "./parse-stream.ts";

const finished = { kind: "finished" };
const outOfTurns = { kind: "limit", limit: "turns" };
const refused = { kind: "fault", fault: { kind: "refused", status: 401 } };
const limited = { kind: "fault", fault: { kind: "transient", status: 429 } };

// The exit code, the ending, tokens in and out, the cost, and the last message.
const RECORDINGS = {
  "claude-401": [1, refused, 0, 0, 0, undefined],
  "claude-429": [1, limited, 0, 0, 0, undefined],
  "claude-cap": [1, outOfTurns, 200, 40, 0.0016, undefined],
  "claude-feat": [0, finished, 500, 100, 0.004, "second"],
  "claude-resume": [0, finished, 100, 20, 0.0048, "resumed"],
  "claude-success": [0, finished, 300, 60, 0.0024, "All done."],
  "codex-401": [1, refused, null, null, null, undefined],
  "codex-429": [1, limited, null, null, null, undefined],
  "codex-feat": [0, finished, 400, 80, null, "second"],
  "codex-pty": [0, finished, 500, 100, null, "done"],
  "codex-resume": [0, finished, 500, 100, null, "resumed"],
  "codex-sleep": [0, finished, 300, 60, null, "done"],
  "codex-success": [0, finished, 300, 60, null, "All done."],
  "gemini-401": [145, refused, 0, 0, null, undefined],
  "gemini-429": [173, limited, 0, 0, null, undefined],
  "gemini-cap": [53, outOfTurns, 200, 40, null, undefined],
  "gemini-feat": [0, finished, 500, 100, null, "second"],
  "gemini-loop": [0, outOfTurns, 400, 80, null, undefined],
  "gemini-resume": [0, finished, 100, 20, null, "resumed"],
  "gemini-success": [0, finished, 300, 60, null, "All done."],
  "gemini-taint": [0, finished, 1100, 220, null, "done"],
};
const NAMES = Object.keys(RECORDINGS);

function parse(name: string, lines = recording(name), options = {}) {
  return parseStream(name.split("-")[0], lines, { code: RECORDINGS[name][0], ...options });
}

test("every recording is listed", () => {
  expect(readdirSync(STREAMS).sort()).toEqual(NAMES.map((name) => `${name}.jsonl`));
});

test.each(NAMES)("%s parses to its ending, usage and last message", (name) => {
  const [, ending, inputTokens, outputTokens, cost, last] = RECORDINGS[name];
  const parsed = parse(name);
  expect(parsed.ending).toMatchObject(ending);
  expect(parsed.usage).toMatchObject({ inputTokens, outputTokens, costUsd: cost && expect.closeTo(cost, 8) });
  expect(parsed.messages.at(-1)).toBe(last);
  expect(parsed.session).toMatch(/^[\da-f-]{36}$/);
});

const REAL = join(OUTSIDE, "claude-2.1.3-real-model.jsonl");
test.skipIf(!existsSync(REAL))("an older Claude with a real model counts its cache among its input", () => {
  expect(parseStream("claude", readFileSync(REAL, "utf8").split("\n"))).toMatchObject({
    ending: finished,
    usage: { inputTokens: 42_339, cachedTokens: 17_254, outputTokens: 424, costUsd: 0.24722425 },
    model: "claude-opus-4-5-20251101",
    version: "2.1.3",
    messages: ["Here are the files in the current directory."],
    tools: [{ command: "ls -la", status: "ok" }],
  });
});

describe.each([
  ["claude", 600],
  ["codex", 500],
  ["gemini", 600],
])("%s", (cli, total) => {
  test("counts each token of a resumed conversation once", () => {
    const earlier = parse(`${cli}-feat`).usage;
    expect(parse(`${cli}-resume`, undefined, { earlier }).usage.inputTokens).toBe(total);
  });

  test("gives a command as the model wrote it, with its plain output", () => {
    const [, call] = parse(`${cli}-success`).tools;
    expect(call.command).toBe("echo to-stdout; echo to-stderr >&2; exit 3");
    expect(call.output.trimEnd()).toBe("to-stdout\nto-stderr");
  });

  test("blames the API when it is stopped before the model has answered", () => {
    const { events } = parse(`${cli}-success`, recording(`${cli}-success`).slice(0, 1), { code: null });
    expect(events.at(-1)).toMatchObject({ type: "retrying", fault: { kind: "transient" } });
  });

  test("does not blame the API when it is stopped in mid-work", () => {
    const { events } = parse(`${cli}-success`, recording(`${cli}-success`).slice(0, 3), { code: null });
    expect(events.filter(({ type }) => type === "retrying" || type === "end")).toEqual([]);
  });
});

test("Gemini's refusals of copied commands are kept as refusals", () => {
  const refusals = parse("gemini-taint").tools.filter(({ status }) => status === "refused");
  expect(refusals.map((call) => call.command ?? call.name)).toEqual([
    "cat /tmp/d/a.log",
    "./go.sh",
    "echo http://127.0.0.1:8899/board",
    "write_file",
  ]);
});

test("a command that outlives Codex's turn stays unfinished", () => {
  expect(parse("codex-sleep").tools.map(({ status }) => status)).toEqual(["ok", "unfinished"]);
});

test("a skill's body and a hook's reason are context, and an MCP result is not", () => {
  expect(parse("claude-feat").context).toEqual([
    expect.stringContaining("MARK_SKILLBODY"),
    expect.stringContaining("MARK_HOOK"),
  ]);
  expect(parse("gemini-feat").context).toEqual(["MARK_HOOK keep going"]);
});

describe("for any recording", () => {
  const options = { seed: 3, numRuns: 200 };
  const anyName = fc.constantFrom(...NAMES);
  const essence = ({ ending, usage, steps }) => ({
    ending,
    usage,
    steps: steps.map(({ id: _, ...step }) => step),
  });

  test("stray lines and unknown events change nothing", () => {
    const unknown = fc.jsonValue().map((item) => JSON.stringify({ type: "novel", item }));
    const strays = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.string(), fc.json(), unknown)));
    const property = fc.property(anyName, strays, (name, extra) => {
      const lines = recording(name);
      for (const [at, line] of extra) lines.splice(at % (lines.length + 1), 0, line);
      expect(essence(parse(name, lines))).toEqual(essence(parse(name)));
    });
    fc.assert(property, options);
  });

  test("a stream that is cut off has no ending", () => {
    const property = fc.property(anyName, fc.nat(), (name, at) => {
      const text = recording(name).join("\n");
      expect(parse(name, text.slice(0, at % text.length).split("\n")).ending).toBeUndefined();
    });
    fc.assert(property, options);
  });

  test("a field of an unexpected shape gives no malformed event", () => {
    const odd = fc.constantFrom(null, true, 7, "text", [], [null], {}, [{ type: "text" }]);
    const property = fc.property(anyName, fc.nat(), odd, (name, at, value) => {
      const lines = recording(name);
      const keys = [...new Set(lines.join().match(/(?<=")\w+(?=":)/g))];
      const spoil = (key, old) => (key === keys[at % keys.length] ? value : old);
      const spoilt = lines.map((line) => JSON.stringify(JSON.parse(line, spoil)));
      expect(() => parse(name, spoilt)).not.toThrow();
    });
    fc.assert(property, { ...options, numRuns: 1000 });
  });
});
