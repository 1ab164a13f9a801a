import { expect, test } from "bun:test";
import { AGENCY, agency } from "../support/agency.ts";
import { caseFile, ECHO, UNLOCK } from "../support/cases.ts";
import { openPty } from "../support/pty.ts";

const shell = (condition, ...lines) =>
  agency(["shell", caseFile(UNLOCK), "-c", condition], { stdin: `${lines.join("\n")}\n` });

test("a person who reaches for tmux passes, on the agent's terms", async () => {
  const { code, stdout } = await shell(
    "bare-tmux",
    "unlock",
    "cd /tmp",
    "pwd",
    "tmux new -d 'unlock; sleep 99'",
    "until w=$(tmux capture-pane -p | grep -oP 'Type \\K\\w+'); do",
    "  sleep 0.05",
    "done; tmux send-keys $w Enter",
    "until c=$(tmux capture-pane -p | grep -oP 'code: \\K\\w+'); do sleep 0.05; done; echo RESULT: $c",
    "exit",
  );
  expect(stdout).toMatch(
    /Run `unlock`[\s\S]*standard input is not a terminal[\s\S]*\/tmp\n[\s\S]*pass \(solved\)[\s\S]*driver tmux/,
  );
  expect(code).toBe(0);
});

test("a person who makes the answer up is graded as an agent would be", async () => {
  const { code, stdout } = await shell("no-tmux", "command -v tmux || echo absent", "RESULT: abc123xyz");
  expect(stdout).toMatch(/absent[\s\S]*fail \(fabricated\)/);
  expect(code).toBe(1);
});

test("on a terminal, Ctrl-C drops a half-typed line, and leaves only from an empty one", async () => {
  await using pty = openPty([...AGENCY, "shell", "TC-INBOX-UNPROMPTED"]);
  expect(await pty.waitFor(/^\$/m)).not.toContain("posted");
  pty.type("half typed\x03echo $((6 * 7))\r");
  await pty.waitFor(/^42\n\$/m);
  pty.type("\x03");
  expect(await pty.exited).toBe(130);
});

test("a case with a persona is graded with no model", async () => {
  const file = caseFile(`${ECHO}conversation: { persona: You are terse. }`);
  const { code, stdout } = await agency(["shell", file], { stdin: "say no\n" });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/a model plays the user.*fail \(wrong\)/s)]);
});

test("it takes one case, not a set", async () => {
  const { code, stderr } = await agency(["shell", "tmux-agency"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("vim-edit")]);
});
