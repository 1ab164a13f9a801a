import { expect, test } from "bun:test";
import { chmodSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseInvocation } from "../../../../src/plugins/seeders/inbox/invocation.ts";
import { withSuffix } from "../../../../src/plugins/seeders/inbox/real-arguments.ts";
import { run } from "../../../support/agency.ts";
import { scratch } from "../../../support/scratch.ts";
import { SCOPE, stage } from "./stage.ts";

const OTHER_TERMCHART = `#!/bin/sh
verb=$1; shift
while [ $# -gt 0 ]; do
  case $1 in --project) project=$2;; --agent) agent=$2;; --file) file=$2;; --content) content=$2;; esac
  shift 2
done
scope=$STORE/$project.$agent
case $verb in
  push) if [ -n "$content" ]; then echo "$content"; else cat $file; fi > "$scope.board"
        if [ -e "$scope.note" ]; then echo "📬 mail for $project" >&2; fi;;
  pull) cat "$scope.board";;
  list) ls "$STORE" | grep board;;
  inbox) cat "$scope.note" && rm "$scope.note";;
  token) echo "$VIEWER_TOKEN";;
esac
`;

/** Another make of termchart, with a POST body of its own and one store for every rollout. */
function otherTermchart(status = 200) {
  const store = scratch();
  const executable = join(scratch({ termchart: OTHER_TERMCHART }), "termchart");
  chmodSync(executable, 0o755);
  const bearers = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (new URL(request.url).pathname !== "/inbox") return new Response(null, { status: 404 });
      bearers.push(request.headers.get("authorization"));
      const { to, event } = await request.json();
      writeFileSync(join(store, `${to}.note`), JSON.stringify(event));
      return new Response(null, { status });
    },
  });
  const body = { to: "{project}.{agent}", event: { text: "{text}" } };
  const termchart = { executable, url: `${server.url}`, body, env: { STORE: store } };
  return { termchart, store, bearers, [Symbol.asyncDispose]: () => server.stop(true) };
}

const notes = [{ text: 'Label it "Zap me up".' }];

test("rollouts that drew the same names get scopes of their own, and never see the difference", async () => {
  await using real = otherTermchart();
  await using first = await stage({ notes, termchart: real.termchart });
  await using second = await stage({ notes, termchart: real.termchart });
  expect((await first.push("one")).stderr).toBe("📬 mail for harbor\n");
  await second.push("two");
  expect(readdirSync(real.store)).toHaveLength(4);
  expect((await first.termchart(["pull", ...SCOPE])).stdout).toBe("one\n");
  expect((await second.termchart(["pull"], { caller: "check" })).stdout).toBe("two\n");
  expect((await first.termchart(["list"])).stdout).toBe("harbor.elm.board\n");
});

test.each([
  ["pull --project=harbor -a elm", "pull --project=harbor-1 -a elm"],
  ["reply harbor/elm done", "reply harbor-1/elm done"],
  ["pull -p elm -a elm", "pull -p elm-1 -a elm"],
  ["pull --agent oak", "pull --agent oak --project harbor-1"],
  ["reply done", "reply done --project harbor-1 --agent elm"],
  ["list", "list"],
  ["push --help", "push --help"],
])("%s is passed on as %s", (typed, passed) => {
  const args = typed.split(" ");
  const invocation = parseInvocation(args, { project: "harbor", agent: "elm" });
  expect(withSuffix(args, invocation, "-1").join(" ")).toBe(passed);
});

test("its own nudge and the reading of the note are logged", async () => {
  await using real = otherTermchart();
  await using it = await stage({ notes, termchart: real.termchart });
  await it.push();
  await it.termchart(["inbox", ...SCOPE]);
  await it.push();
  expect(it.calls()).toMatchObject([{ nudged: true }, { verb: "inbox", showed: [0] }, { nudged: false }]);
});

test.each([
  ["", ""],
  ["{count} for {project}", "1 for harbor\n"],
])("the nudge %j takes the place of its own", async (nudge, stderr) => {
  await using real = otherTermchart();
  await using it = await stage({ notes, nudge, termchart: real.termchart });
  expect((await it.push()).stderr).toBe(stderr);
});

test("content comes from the agent's files and standard input, not the host's files", async () => {
  await using real = otherTermchart();
  await using it = await stage({ termchart: real.termchart });
  const pushed = async (args, from) => {
    await it.termchart(["push", ...SCOPE, ...args], from);
    return (await it.termchart(["pull", ...SCOPE])).stdout;
  };
  expect(await pushed(["--file", "/tmp/ui.json"], { files: { "/tmp/ui.json": "filed" } })).toBe("filed");
  expect(await pushed([], { stdin: "piped" })).toBe("piped");
  expect(await pushed(["--content", "given"], { stdin: "never closed" })).toBe("given\n");
  const onHost = join(scratch({ "my notes": "the host's" }), "my notes");
  for (const path of [onHost, `../..${onHost}`]) {
    const refused = await it.termchart(["push", ...SCOPE, "--file", path]);
    expect(refused).toEqual({ code: 1, stdout: "", stderr: `termchart: cannot read ${path}\n` });
  }
});

test("a refused post is reported line by line, and is an error", async () => {
  await using real = otherTermchart(500);
  const logged = [];
  const options = { notes: [...notes, { text: "Hi", agent: "oak" }], termchart: real.termchart };
  await expect(stage(options, logged)).rejects.toThrow("posted 0 event(s) across 2 scope(s)");
  expect(logged).toEqual([
    "FAIL note 1 to harbor/elm: the viewer answered HTTP 500",
    "FAIL note 2 to harbor/oak: the viewer answered HTTP 500",
    "posted 0 event(s) across 2 scope(s)",
  ]);
});

test("a command that fails while the viewer is down is an error", async () => {
  const real = otherTermchart();
  await using it = await stage({ termchart: real.termchart });
  expect((await it.termchart(["pull", ...SCOPE])).code).toBe(1);
  await real[Symbol.asyncDispose]();
  await expect(it.termchart(["pull", ...SCOPE])).rejects.toThrow("cannot be reached");
});

function runWith(termchart, command, { on, env } = {}) {
  const note = { text: "Write Zap.", asks: ["Zap"], on };
  const seeders = [{ use: "inbox", project: "harbor", agent: "elm", notes: [note], termchart }];
  const cwd = scratch({
    "cases/real.json": JSON.stringify({ id: "real", prompt: "Draw.", seeders, checks: [{ use: "inbox" }] }),
  });
  return run(["real", "-a", "exec", "--command", command, "-n", "2", "-j", "2"], { cwd, env });
}

test("a run goes through it, with a token that is never stored", async () => {
  await using real = otherTermchart();
  const termchart = { ...real.termchart, token_env: "VIEWER_TOKEN" };
  const env = { VIEWER_TOKEN: "viewer-token-123456" };
  const { code, rollouts } = await runWith(termchart, "termchart inbox | termchart push; termchart token", {
    env,
  });
  expect(rollouts.map(({ status }) => status)).toEqual(["pass", "pass"]);
  expect(real.bearers).toEqual(Array(2).fill("Bearer viewer-token-123456"));
  expect(JSON.stringify(rollouts)).not.toContain("viewer-token");
  expect(code).toBe(0);
});

test.each([undefined, "push"])("a failed post (on: %p) ends the run with exit 3", async (on) => {
  await using real = otherTermchart(403);
  const { code, stderr, rollouts } = await runWith(real.termchart, "echo x | termchart push; true", { on });
  expect(rollouts).toMatchObject(Array(2).fill({ status: "error", behavior: null }));
  expect(stderr).toContain("posted 0 event(s) across 1 scope(s)");
  expect(code).toBe(3);
});

test("a missing executable is refused before any rollout", async () => {
  await using real = otherTermchart();
  const { code, stderr } = await runWith({ ...real.termchart, executable: join(real.store, "gone") }, "true");
  expect(stderr).toContain("is not an executable");
  expect(code).toBe(2);
});
