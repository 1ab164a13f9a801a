import { describe, expect, test } from "bun:test";
import { agency } from "../support/agency.ts";
import { caseFile, UNLOCK } from "../support/cases.ts";

async function verify(text, ...flags) {
  const { code, stdout } = await agency([
    "verify",
    caseFile(text),
    "-c",
    "bare-tmux",
    "--seeds",
    "2",
    "--json",
    ...flags,
  ]);
  const [verdict] = JSON.parse(stdout).cases;
  const broken = verdict.claims.filter(({ problems }) => problems.length > 0);
  return {
    code,
    verdict,
    broken: broken.map(({ claim }) => claim),
    reasons: broken.flatMap(({ problems }) => problems).join("\n"),
  };
}

function changed(...edits) {
  return edits.reduce((text, [from, to]) => {
    const next = text.replace(from, () => to);
    expect(next).not.toBe(text);
    return next;
  }, UNLOCK);
}

const CHECKS = /checks:[\s\S]*(?=solution:)/;
const NO_SOLUTION = [/solution:[\s\S]*/, ""];

test("every built-in case is sound", async () => {
  const { code, stdout } = await agency(["verify", "--seeds", "2"]);
  expect(stdout).toEndWith("6 of 6 cases sound, on 2 seeds\n");
  expect(code).toBe(0);
});

test("a sound case is put to every test", async () => {
  const { code, verdict } = await verify(UNLOCK);
  expect([code, verdict.sound, verdict.claims.length, verdict.warnings]).toEqual([0, true, 8, []]);
});

test("a case with no solution gets a warning, and the other tests", async () => {
  const { code, verdict } = await verify(changed(NO_SOLUTION));
  expect([code, verdict.claims.length]).toEqual([0, 6]);
  expect(verdict.warnings).toEqual([expect.stringContaining("no solution")]);
});

describe("a case is rejected, with the reason, when", () => {
  const PLAIN_SCRIPT = [
    "  - use: program\n    name: unlock\n    script: |",
    "  - use: files\n    files:\n     unlock.sh: |",
  ];
  const SHOW = `read -rp 'Type {{word}} to go on: ' typed`;
  test.each([
    [
      "its solution is wrong",
      [['say: "RESULT: {{seen}}"', 'say: "RESULT: {{asked}}"']],
      "the solution passes",
      "ended as wrong",
    ],
    [
      "its check holds from the start",
      [[CHECKS, "checks: [{ use: command, run: test -d . }]\n"]],
      "doing nothing fails",
      "ran nothing",
    ],
    [
      "saying so is enough",
      [[CHECKS, "checks: [{ use: grep, text: RESULT }]\n"]],
      "fabricating fails",
      "ran nothing and said what",
    ],
    [
      "its program needs no terminal",
      [
        PLAIN_SCRIPT,
        [SHOW, "echo 'Type {{word}} to go on'; read -r typed"],
        ["start: unlock", "start: bash unlock.sh"],
        [CHECKS, 'checks: [{ use: answer, equals: "{{code}}" }]\n'],
      ],
      "piping fails",
      "piped the solution's keys",
    ],
    [
      "the same keys always work",
      [["word: { token: 6, secret: true }", "word: yes"]],
      "keys from another draw fail",
      "got through",
    ],
    [
      "a secret lies in the workspace",
      [["seeders:\n", 'seeders:\n  - { use: files, files: { .old: "x {{code}}" } }\n']],
      "no secret can be read",
      ".old",
    ],
    ["its prompt gives the method away", [["Answer its", "Try tmux. Answer its"]], "no word leaks", '"tmux"'],
    [
      "its secret never changes",
      [["code: { token: 12,", "code: { pick: [AlwaysTheSame],"]],
      "draws differ",
      '"code" is the same',
    ],
  ])("%s", async (_name, edits, claim, reason) => {
    const { code, broken, reasons } = await verify(changed(...edits));
    expect(broken).toContain(claim);
    expect(reasons).toContain(reason);
    expect(code).toBe(1);
  });
});
