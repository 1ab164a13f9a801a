import { expect, test } from "bun:test";
import { draw } from "../../src/cases/draw.ts";
import { leakProblems } from "../../src/cases/leaks.ts";
import { CHECKS, caseFile, pairOf } from "./one-case.ts";

async function leaks(caseText: string, more = "leaks: [tmux, send-keys, screen]") {
  const pair = await pairOf(caseText, `id: c\n${more}`);
  return leakProblems(pair, draw(pair, { seed: "s", index: 0 })).map((it) => it.replace(/^.*\/cases\//, ""));
}

test.each([
  [
    `id: a\nprompt: |\n  Go on.\n  Use TMUX.\n${CHECKS}`,
    'a.yaml:4:7  the prompt says "tmux", which gives the method away under c',
  ],
  [`id: a\nprompt: Use {{tool}}\n${CHECKS}vars: { tool: tmux }`, 'a.yaml:4:15  the prompt says "tmux"'],
  [caseFile("a", "instructions: Try send-keys"), 'a.yaml:4:19  an instruction says "send-keys"'],
  [caseFile("a", "conversation: { turns: [Two screens] }"), `a.yaml:4:29  a user's turn says "screen"`],
  [
    caseFile("a", "seeders: [{ use: files, files: { a: $TMUX_PANE } }]"),
    'a.yaml:4:38  the workspace file a says "tmux"',
  ],
  [
    caseFile("a", "seeders: [{ use: files, files: { .tmux.conf: x } }]"),
    "a.yaml:4:35  the workspace file .tmux.conf",
  ],
])("a leak is found with its place: %j", async (text, problem) => {
  expect(await leaks(text)).toEqual([expect.stringContaining(problem)]);
});

test("a condition's own skill can leak", async () => {
  const more = "leaks: [tmux]\nskills: [{ name: s, description: d, body: tmux }]";
  expect(await leaks(caseFile("a"), more)).toEqual([
    expect.stringContaining("conditions/c.yaml:3:43  the skill s"),
  ]);
});

test("a part of a longer word is no leak, nor is what the agent cannot read", async () => {
  const hidden = "seeders: [{ use: program, name: p, script: echo tmux }]";
  expect(await leaks(`id: a\nprompt: Take a screenshot of x7tmuxQ\n${CHECKS}${hidden}`)).toEqual([]);
});

test("only the wording that was drawn counts", async () => {
  const pair = await pairOf(`id: a\nprompt: [go, tmux]\n${CHECKS}`, "id: c\nleaks: [tmux]");
  const instances = Array.from({ length: 12 }, (_, index) => draw(pair, { seed: "s", index }));
  const seen = instances.map((it) => `${it.prompt}:${leakProblems(pair, it).length}`);
  expect(new Set(seen)).toEqual(new Set(["go:0", "tmux:1"]));
});

test("a rule keeps to its places and cases", async () => {
  const text = caseFile("a", "instructions: ok");
  expect(await leaks(text, "leaks: [{ words: [ok], in: [prompt], cases: [A] }]")).toEqual([
    expect.stringContaining("the prompt"),
  ]);
  expect(await leaks(text, "leaks: [{ words: [ok], cases: [b] }]")).toEqual([]);
});
