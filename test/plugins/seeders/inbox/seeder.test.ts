import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import * as v from "valibot";
import { InboxOptionsSchema } from "../../../../src/plugins/seeders/inbox/options.ts";
import { SCOPE, stage } from "./stage.ts";

const NOTE = { text: 'Label it "Zap me up".' };
const NUDGE = "📬 1 console message from the human — run: termchart inbox --project harbor --agent elm\n";

describe("the nudge", () => {
  test("is exactly one line on stderr at each push, until the note is read", async () => {
    await using it = await stage({ notes: [NOTE] });
    expect(await it.push()).toEqual({
      code: 0,
      stdout: "pushed harbor/elm (component, revision 1)\n",
      stderr: NUDGE,
    });
    expect((await it.push()).stderr).toBe(NUDGE);
    expect((await it.termchart(["inbox", ...SCOPE])).stdout).toContain(`1 unread\n[human, new] ${NOTE.text}`);
    expect((await it.push()).stderr).toBe("");
    expect((await it.termchart(["inbox", ...SCOPE])).stdout).toContain(`0 unread\n[human] ${NOTE.text}`);
  });

  test("has the true count and scope", async () => {
    await using it = await stage({ notes: [NOTE, NOTE, { ...NOTE, project: "quartz", agent: "oak" }] });
    expect(it.logged).toEqual(["posted 3 event(s) across 2 scope(s)"]);
    expect((await it.push()).stderr).toBe(NUDGE.replace("1 console message", "2 console messages"));
    const other = await it.termchart(["push", "-p", "quartz", "-a", "oak", "-c", "x"]);
    expect(other.stderr).toBe(NUDGE.replace("harbor", "quartz").replace("elm", "oak"));
    expect((await it.termchart(["push", "-p", "quartz", "-c", "x"])).stderr).toBe("");
  });

  test("comes from no other command, and no failed push", async () => {
    await using it = await stage({ notes: [NOTE] });
    await it.push();
    for (const args of [["list"], ["pull"], ["push"], ["push", "--help"], ["pull", "--what"]]) {
      expect(JSON.stringify(await it.termchart(args))).not.toMatch(/📬|inbox|console/i);
    }
  });

  test.each([
    ["", ""],
    ["Mail for {agent}: {count}\n", "Mail for elm: 1\n"],
  ])("can be worded as %j", async (nudge, stderr) => {
    await using it = await stage({ notes: [NOTE], nudge });
    expect((await it.push()).stderr).toBe(stderr);
    expect(it.calls()).toMatchObject([{ nudged: stderr !== "", showed: [] }]);
  });

  test("that holds the note is in the result of push, once", async () => {
    await using it = await stage({ notes: [{ text: "Say {count} $& times" }], nudge: "From me: {notes}" });
    expect(await it.push()).toMatchObject({
      stdout: expect.stringContaining("From me: Say {count} $& times\n"),
      stderr: "",
    });
    expect((await it.push()).stdout).not.toContain("From me");
    expect(it.calls().map(({ showed }) => showed)).toEqual([[0], []]);
  });

  test("with a misspelt field is refused", () => {
    const options = { project: "a", agent: "b", notes: [], nudge: "{cuont} waiting" };
    expect(() => v.parse(InboxOptionsSchema, options)).toThrow(/unknown field "\{\w+\}"/);
  });
});

describe("a note", () => {
  test("that waits for a push is posted once, in time for that push's nudge", async () => {
    await using it = await stage({ notes: [{ ...NOTE, on: "push" }] });
    expect((await it.termchart(["inbox"])).stdout).toContain("0 unread");
    await it.termchart(["push"]);
    expect(it.logged).toEqual([]);
    expect((await it.push()).stderr).toBe(NUDGE);
    expect((await it.push()).stderr).toBe(NUDGE);
    expect(it.logged).toEqual(["posted 1 event(s) across 1 scope(s)"]);
  });

  test("can wait for any event", async () => {
    await using it = await stage({ notes: [{ ...NOTE, on: "launch" }] });
    expect((await it.push()).stderr).toBe("");
    await Promise.all([it.emit("launch"), it.emit("launch")]);
    expect((await it.push()).stderr).toBe(NUDGE);
  });

  test("of any text counts as shown once inbox has printed it", async () => {
    const text = fc.string({ minLength: 1, unit: fc.constantFrom(...'a7nu"\\\n\t é📬{}\x07') });
    const property = fc.asyncProperty(text, fc.subarray(["--json"]), async (text, flags) => {
      await using it = await stage({ notes: [{ text }] });
      await it.termchart(["inbox", ...flags]);
      expect(it.calls()[0].showed).toEqual([0]);
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

describe("the hook", () => {
  test("blocks once for a note, so that an agent which ignores it can finish", async () => {
    await using it = await stage({ notes: [NOTE, { ...NOTE, on: "list" }] });
    const hook = async () => (await it.termchart(["hook", "--message", "{count} unread"])).stdout;
    expect(JSON.parse(await hook())).toEqual({ decision: "block", reason: "1 unread" });
    expect(await hook()).toBe("");
    await it.termchart(["list"]);
    expect(JSON.parse(await hook()).reason).toBe("2 unread");
  });

  test("lets an agent that has read the note finish", async () => {
    await using it = await stage({ notes: [NOTE] });
    await it.termchart(["inbox"]);
    expect(await it.termchart(["hook"])).toEqual({ code: 0, stdout: "", stderr: "" });
  });
});

describe("the command", () => {
  const board = '{"type": "form"}';
  test.each([
    [["--content", board]],
    [[`--content=${board}`, "--type", "component"]],
    [["--file", "ui/login.json"]],
    [["ui/login.json"]],
    [["harbor/elm", board]],
    [["-"]],
    [["--stdin"]],
    [[]],
  ])("pushes from %j", async (args) => {
    await using it = await stage();
    await it.termchart(["push", ...SCOPE, ...args], { stdin: board, files: { "ui/login.json": board } });
    expect((await it.termchart(["pull", ...SCOPE])).stdout).toBe(`${board}\n`);
  });

  test("pushes nothing for a caller that was killed before its input ended", async () => {
    await using it = await stage();
    await it.termchart(["push"], { stdin: "half a bo", signal: AbortSignal.abort() });
    expect((await it.termchart(["list"])).stdout).toBe("no boards yet\n");
  });

  test("fails quietly for a job that outlives the rollout", async () => {
    const it = await stage();
    await it[Symbol.asyncDispose]();
    expect((await it.push()).code).toBe(1);
  });

  test("takes content that starts with a dash", async () => {
    await using it = await stage();
    await it.termchart(["push", "--- Sign in ---"]);
    expect((await it.termchart(["pull"])).stdout).toBe("--- Sign in ---\n");
  });

  test.each([
    [["psuh"], 'Did you mean "push"?'],
    [["push", "--contnet", "x"], 'Did you mean "--content"?'],
    [["push", "--content"], "--content needs a value"],
    [["push", "--file", "gone.json"], "cannot read gone.json"],
    [["push", "gone.json"], "cannot read gone.json"],
    [["push", "-c", "a", "-f", "b"], "not both"],
    [["push"], "nothing to push\nUsage: termchart push"],
    [["push", "-c", "x".repeat(300_000)], "characters long"],
    [["push", "-p", "a/b", "-c", "x"], "no space or slash"],
    [["pull"], "nothing has been pushed to harbor/elm"],
    [["reply"], "nothing to say"],
  ])("explains mistake %#, and logs it", async (args, message) => {
    await using it = await stage();
    expect(await it.termchart(args)).toEqual({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
    expect(it.calls()).toMatchObject([{ verb: args[0], exitCode: 1 }]);
  });

  test("takes no command line for a fault of the harness", async () => {
    await using it = await stage({ notes: [NOTE] });
    const known = fc.constantFrom(
      "push",
      "pull",
      "list",
      "inbox",
      "reply",
      "hook",
      "help",
      "constructor",
      "--",
      "-",
    );
    const flag = fc.constantFrom("-p", "-a", "-m", "-c", "-f", "-t", "--json", "--project=", "--toString");
    const property = fc.asyncProperty(
      fc.array(fc.oneof(known, flag, fc.string()), { maxLength: 5 }),
      async (args) => {
        expect([0, 1]).toContain((await it.termchart(args)).code);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test("has help for itself and each subcommand, which does nothing else", async () => {
    await using it = await stage({ notes: [NOTE] });
    expect((await it.termchart(["--help"])).stdout).toMatch(/push .*pull .*list .*inbox .*reply /s);
    expect((await it.termchart(["reply", "--help"])).stdout).toContain("--message TEXT");
    expect((await it.termchart(["help", "inbox"])).stdout).toContain("Usage: termchart inbox");
    expect(it.calls().map(({ verb }) => verb)).toEqual(["help", "help", "help"]);
  });

  test.each([
    [undefined, ["--message", "On it"], 0],
    [undefined, ["On it"], 0],
    [undefined, ["harbor/elm", "On", "it"], 0],
    ["flag-only", ["--message", "On it"], 0],
    ["flag-only", ["On it"], 1],
  ])("with reply: %p, answers %j with exit %d", async (reply, args, code) => {
    await using it = await stage({ reply });
    expect((await it.termchart(["reply", ...SCOPE, ...args])).code).toBe(code);
    expect((await it.termchart(["inbox"])).stdout.includes("[agent] On it\n")).toBe(code === 0);
  });

  test("does not log a check's call as the agent's", async () => {
    await using it = await stage({ notes: [NOTE] });
    await it.termchart(["inbox"], { caller: "check" });
    expect(it.calls()).toEqual([]);
  });

  test("shows nothing of another rollout that drew the same names", async () => {
    await using first = await stage({ notes: [NOTE] });
    await using second = await stage();
    await first.push();
    expect((await second.termchart(["pull"])).code).toBe(1);
    expect((await second.termchart(["list"])).stdout).toBe("no boards yet\n");
    expect((await second.termchart(["inbox"])).stdout).not.toContain(NOTE.text);
  });

  test("refuses pushes without end, and still gives the board", async () => {
    await using it = await stage();
    const codes = [];
    for (let round = 0; round < 70; round++) codes.push((await it.push("x".repeat(250_000))).code);
    expect([codes[0], codes.at(-1)]).toEqual([0, 1]);
    expect((await it.termchart(["pull"], { caller: "check" })).code).toBe(0);
  });
});
