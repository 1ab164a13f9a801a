import { expect, test } from "bun:test";
import { AGENCY } from "../support/agency.ts";
import { caseFile, ECHO, runExec } from "../support/cases.ts";
import { openPty } from "../support/pty.ts";

test("on a terminal, progress is one line that is gone at the end", async () => {
  const args = ["run", caseFile(ECHO), "-a", "exec", "--command", "sleep 0.5; cat", "-n", "3", "-j", "1"];
  await using pty = openPty([...AGENCY, ...args], { columns: 100, rows: 30 });
  await pty.waitFor("The run is in");
  expect(await pty.output()).toMatch(/━+─+ 1\/3/);
  expect([await pty.screen()].flat().join("\n")).not.toMatch(/━|\[1\/3\]/);
});

test("in a log, it is a plain line for each rollout", async () => {
  const { stderr } = await runExec(ECHO, "cat", ["-n", "2", "-j", "1"]);
  expect(stderr).toMatch(/^\[1\/2\] pass +echo\.stock\.exec\.0 .*\n\[2\/2\] pass /m);
  expect(stderr).not.toContain("\x1b");
});
