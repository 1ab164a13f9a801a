import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { cleanEnv, ROOT, until } from "../support/agency.ts";
import { isRunning, openHost, says, sh, spec, uniqueSleep } from "../support/sandbox.ts";
import { scratch } from "../support/scratch.ts";

const HARD_TO_REMOVE = `mkdir -p locked/in && touch locked/in/file && chmod 000 locked/in locked ~
python3 -c 'import os
for _ in range(600): os.mkdir("d" * 20); os.chdir("d" * 20)
os.mkdir("locked"); open("locked/file", "w"); os.chmod("locked", 0)'`;

test("disposal removes locked folders and deep trees, and follows no link", async () => {
  const [tmp, outside] = [scratch(), scratch({ kept: "" })];
  const host = await openHost({ tmp });
  const sandbox = host.open(spec());
  expect((await sh(sandbox, `ln -s ${outside} link && ${HARD_TO_REMOVE}`)).code).toBe(0);
  await sandbox[Symbol.asyncDispose]();
  expect(existsSync(join(sandbox.workspace, ".."))).toBe(false);
  await host[Symbol.asyncDispose]();
  expect([readdirSync(tmp), readdirSync(outside)]).toEqual([[], ["kept"]]);
});

test("disposing of the host ends the sandboxes that are still open", async () => {
  const [tmp, sleep] = [scratch(), uniqueSleep()];
  const host = await openHost({ tmp });
  host.open(spec()).spawn({ argv: sleep.split(" ") });
  await until(() => isRunning(sleep));
  await host[Symbol.asyncDispose]();
  expect([isRunning(sleep), readdirSync(tmp)]).toEqual([false, []]);
});

test.each([":", "touch ~/file", "chmod 500 .", "touch -d 2001-01-01 /tmp"])(
  "a sandbox inherits nothing from one that ran `%s`",
  async (script) => {
    await using host = await openHost();
    const first = host.open(spec());
    const { mode } = statSync(first.workspace);
    await sh(first, script);
    await first[Symbol.asyncDispose]();
    await using next = host.open(spec());
    expect(existsSync(first.workspace)).toBe(false);
    expect(statSync(next.workspace).mode).toBe(mode);
    expect(await says(next, "find . ~ /tmp -type f -o -mtime +1")).toBe("");
  },
);

test.each(["bubblewrap", "unshare", "none"])(
  "under %s, the next start clears up after a killed harness only",
  async (kind) => {
    // Short, or `none` would pass it over.
    const tmp = scratch({ ".box-notours/file": "" });
    const [first, later] = [uniqueSleep(), uniqueSleep()];
    const program = `import { openSandboxHost } from "${ROOT}/src/sandbox/host.ts";
    const sandbox = (await openSandboxHost({ kind: "${kind}", conceal: [] })).open(${JSON.stringify(spec())});
    sandbox.spawn({ argv: ["sh", "-c", "mkdir -m 000 locked; (setsid ${first} &); sleep 600"] });
    await sandbox.spawn({ argv: ["sh", "-c", "${later}"] }).exited;`;
    const harness = Bun.spawn([process.execPath, "-e", program], { env: cleanEnv({ TMPDIR: tmp }) });
    await until(() => [first, later].every(isRunning));

    await (await openHost({ tmp, kind: "none" }))[Symbol.asyncDispose]();
    expect(readdirSync(tmp)).toHaveLength(2);
    expect([first, later].every(isRunning)).toBe(true);

    harness.kill("SIGKILL");
    await harness.exited;
    if (kind !== "none") await until(() => ![first, later].some(isRunning));
    await (await openHost({ tmp, kind: "none" }))[Symbol.asyncDispose]();
    expect(readdirSync(tmp)).toEqual([".box-notours"]);
    expect([first, later].some(isRunning)).toBe(false);
  },
);

test.each(["bubblewrap", "none"])("under %s, sockets work however long TMPDIR is", async (kind) => {
  const tmp = join(scratch(), "long ".repeat(40));
  mkdirSync(tmp);
  await using host = await openHost({ tmp, kind });
  await using sandbox = host.open(spec());
  const socket = sandbox.socketPath();
  using _ = Bun.listen({ unix: socket.host, socket: { data() {} } });
  expect(Math.max(socket.host.length, socket.inside.length)).toBeLessThan(108);
  expect(await says(sandbox, `test -S ${socket.inside} && tmux new -d && echo works`)).toBe("works");
});

test("a TMPDIR that cannot be used is the user's to mend", async () => {
  await expect(openHost({ tmp: "/no/such" })).rejects.toMatchObject({
    name: "UsageError",
    message: expect.stringMatching(/^cannot use \/no\/such for sandboxes.*Set TMPDIR/),
  });
});
