import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { until } from "../support/agency.ts";
import {
  commandLinesWith,
  ending,
  isRunning,
  openHost,
  says,
  sh,
  spec,
  uniqueSleep,
} from "../support/sandbox.ts";
import { scratch } from "../support/scratch.ts";

const hosts = {};

beforeAll(async () => {
  for (const kind of ["bubblewrap", "unshare", "none"]) hosts[kind] = await openHost({ kind });
});
afterAll(() => Promise.all(Object.values(hosts).map((host) => host[Symbol.asyncDispose]())));

async function openFor(kind, place) {
  const sandbox = hosts[kind].open(spec());
  if (place === "later") await sh(sandbox, ":");
  return sandbox;
}

describe.each([
  ["bubblewrap", "first"],
  ["bubblewrap", "later"],
  ["unshare", "first"],
  ["none", "first"],
])("under %s, the %s process", (kind, place) => {
  test("gets 200 KB of input whole, and can open its streams by name", async () => {
    await using sandbox = await openFor(kind, place);
    const stdin = `--é\0${"x".repeat(200_000)}\n`;
    const ended = await sh(sandbox, "cat /dev/stdin >/dev/stdout; echo oops >/dev/stderr; exit 7", { stdin });
    expect(ended).toEqual({ stdout: stdin, stderr: "oops\n", code: 7 });
  });

  test("reports a signal as 128 and its number, with nothing added to its output", async () => {
    await using sandbox = await openFor(kind, place);
    expect(await sh(sandbox, "kill -KILL $$")).toEqual({ stdout: "", stderr: "", code: 137 });
  });

  test("can signal its whole group and leave the sandbox standing", async () => {
    await using sandbox = await openFor(kind, place);
    expect((await sh(sandbox, "kill -INT 0; sleep 600")).code).toBe(130);
    expect(await says(sandbox, "echo alive")).toBe("alive");
  });

  test("ends though a child holds its output, and the child can go on printing", async () => {
    await using sandbox = await openFor(kind, place);
    const child = "until [ -e go ]; do sleep 0.02; done; echo late; touch survived";
    expect(await sh(sandbox, `(${child}) & echo early`)).toEqual({ stdout: "early\n", stderr: "", code: 0 });
    await sh(sandbox, "touch go");
    await until(() => existsSync(join(sandbox.workspace, "survived")));
  });

  test("ends though a child never stops printing", async () => {
    await using sandbox = await openFor(kind, place);
    const { stdout, code } = await sh(sandbox, "echo first; while :; do echo more; sleep 0.001; done &");
    expect([stdout.split("\n")[0], code]).toEqual(["first", 0]);
  });

  test("loses no output to a slow reader", async () => {
    await using sandbox = await openFor(kind, place);
    const child = sandbox.spawn({ argv: ["sh", "-c", "sleep 600 & head -c 100000 /dev/zero"] });
    let length = 0;
    for await (const chunk of child.stdout) {
      if (length === 0) await Bun.sleep(300);
      length += chunk.length;
    }
    expect(length).toBe(100_000);
  });

  test("is killed with its children, but not with one that detached", async () => {
    await using sandbox = await openFor(kind, place);
    const [attached, leader, daemon] = [uniqueSleep(), uniqueSleep(), uniqueSleep()];
    const child = sandbox.spawn({
      argv: ["sh", "-c", `(setsid ${daemon} &); setsid ${leader} & ${attached}`],
    });
    await until(() => [attached, leader, daemon].every(isRunning));
    child.kill();
    expect(await child.exited).toBe(137);
    await until(() => ![attached, leader].some(isRunning));
    expect(isRunning(daemon)).toBe(true);
    await sandbox[Symbol.asyncDispose]();
    expect(isRunning(daemon)).toBe(false);
  });

  test("can be asked to end, and has its last words heard", async () => {
    await using sandbox = await openFor(kind, place);
    const sleep = uniqueSleep();
    const child = sandbox.spawn({
      argv: [
        "sh",
        "-c",
        `trap 'echo bye; exit 5' TERM; (${sleep} >&- 2>&- &); sleep 600 >&- 2>&- & touch up; wait`,
      ],
    });
    await until(() => isRunning(sleep) && existsSync(join(sandbox.workspace, "up")));
    child.terminate();
    expect(await ending(child)).toEqual({ stdout: "bye\n", stderr: "", code: 5 });
    expect(isRunning(sleep)).toBe(true);
  });

  test("can be killed, or disposed of, before it has started", async () => {
    await using sandbox = await openFor(kind, place);
    // So many variables keep its shell busy until the kill arrives.
    const env = Object.fromEntries(Array.from({ length: 5000 }, (_, i) => [`V${i}`, ""]));
    const killed = sandbox.spawn({ argv: ["sleep", "600"], env });
    killed.kill();
    expect(await killed.exited).toBe(137);
    const other = await openFor(kind, place);
    const disposed = other.spawn({ argv: ["sleep", "600"] });
    await other[Symbol.asyncDispose]();
    expect((await ending(disposed)).code).toBe(137);
  });

  test("is ended by disposal though it has stopped itself", async () => {
    const sandbox = await openFor(kind, place);
    const child = sandbox.spawn({ argv: ["sh", "-c", "(sleep 0.05; touch stopped) & kill -STOP $$"] });
    await until(() => existsSync(join(sandbox.workspace, "stopped")));
    await sandbox[Symbol.asyncDispose]();
    expect(await child.exited).toBe(137);
  });

  test("has no variable's value on any command line", async () => {
    await using sandbox = await openFor(kind, place);
    const [secret, sleep] = [crypto.randomUUID(), uniqueSleep()];
    sandbox.spawn({ argv: ["sh", "-c", `echo "$KEY" >key; ${sleep}`], env: { KEY: secret } });
    await until(() => isRunning(sleep));
    expect(await says(sandbox, "cat key")).toBe(secret);
    expect(commandLinesWith(secret)).toEqual([]);
  });

  test("rejects, and gives no exit code, if it cannot start", async () => {
    await using sandbox = await openFor(kind, place);
    await expect(sandbox.spawn({ argv: ["no-such"] }).exited).rejects.toThrow('it has no program "no-such"');
    await expect(sandbox.spawn({ argv: ["true"], cwd: "/no/such" }).exited).rejects.toThrow(
      'cannot enter "/no/such"',
    );
    await expect(sandbox.spawn({ argv: ["true"], env: { "A;B": "" } }).exited).rejects.toThrow(
      "variable's name",
    );
    await expect(sandbox.spawn({ argv: ["true", "x".repeat(200_000)] }).exited).rejects.toThrow("128 KiB");
    expect((await sh(sandbox, "no-such")).code).toBe(127);
  });

  test("can have a terminal, on which Ctrl-C ends it alone", async () => {
    await using sandbox = await openFor(kind, place);
    let screen = "";
    await using terminal = new Bun.Terminal({
      cols: 91,
      rows: 33,
      data: (_, bytes) => (screen += Buffer.from(bytes)),
    });
    const child = sandbox.spawnOn(terminal, { argv: ["sh", "-c", "stty size </dev/tty; read line"] });
    await until(() => screen.includes("33 91"));
    terminal.write("\x03");
    expect(await child.exited).toBe(130);
    expect(await says(sandbox, "echo alive")).toBe("alive");
  });
});

describe.each(["bubblewrap", "unshare", "none"])("under %s, a sandbox", (kind) => {
  test("keeps a tmux server for its next process, apart from any other sandbox's", async () => {
    await using sandbox = hosts[kind].open(spec());
    await using other = hosts[kind].open(spec());
    sandbox.addCommand("greet", "#!/bin/sh\necho hello; tmux wait-for -S greeted");
    await sh(sandbox, "tmux new -d -s work");
    expect(
      await says(sandbox, "tmux send -t work greet Enter \\; wait-for greeted \\; capture-pane -p"),
    ).toContain("hello");
    expect((await sh(other, "tmux ls")).code).toBe(1);
  });

  test("reaches its own socket", async () => {
    await using sandbox = hosts[kind].open(spec());
    const { host, inside } = sandbox.socketPath();
    using _ = Bun.listen({ unix: host, socket: { open: (socket) => void socket.end("heard"), data() {} } });
    const client = `import socket; s = socket.socket(socket.AF_UNIX); s.connect("${inside}"); print(s.recv(9).decode())`;
    expect(await says(sandbox, `python3 -c '${client}'`)).toBe("heard");
  });

  test("leaves the harness no open file", async () => {
    const use = async () => {
      await using sandbox = hosts[kind].open(spec());
      await Promise.all([sh(sandbox, "sleep 600 & sleep 0.05"), sh(sandbox, "exit 1")]);
      sandbox.spawn({ argv: ["no-such"] });
    };
    const count = () => readdirSync("/proc/self/fd").length;
    await use();
    const before = count();
    for (const _ of [1, 2]) await use();
    await until(() => count() <= before);
  });
});

describe.each(["bubblewrap", "unshare"])("under %s, what an agent left running", (kind) => {
  test("can be seen and ended by the next process, and is then reaped", async () => {
    await using sandbox = hosts[kind].open(spec());
    const pid = await says(sandbox, "sleep 600 >/dev/null 2>&1 & echo $!");
    expect((await sh(sandbox, `kill ${pid} && while [ -e /proc/${pid} ]; do sleep 0.01; done`)).code).toBe(0);
  });

  test("cannot write to a later process's output or memory", async () => {
    await using sandbox = hosts[kind].open(spec());
    const meddle = `until [ -s pid ]; do sleep 0.01; done; p=/proc/$(cat pid)
      [ -d $p ] && echo seen; echo forged >$p/fd/1 && echo wrote; true <>$p/mem && echo traced`;
    await sh(sandbox, `(exec >did 2>/dev/null; ${meddle}; touch over) &`);
    const check = await sh(sandbox, "echo $$ >pid; until [ -e over ]; do sleep 0.01; done; exit 1");
    expect(check).toEqual({ stdout: "", stderr: "", code: 1 });
    expect(await says(sandbox, "cat did")).toBe("seen");
  });

  test("can all be killed from inside, and the sandbox stands", async () => {
    await using sandbox = hosts[kind].open(spec());
    await sh(sandbox, "echo kept >/dev/shm/file");
    // By pid, and only once it is plain that these pids are the sandbox's own.
    const killOthers = "[ $$ -lt 200 ] && [ -d /srv/project ] && kill -INT 1 && kill -KILL 1 $(pgrep -P 1)";
    expect((await sh(sandbox, killOthers)).code).toBe(0);
    expect(await says(sandbox, "cat /dev/shm/file")).toBe("kept");
  });
});

test.each(["bubblewrap", "unshare"])(
  "a sandbox that %s cannot make rejects with the reason",
  async (kind) => {
    const gone = scratch();
    await using _ = hosts[kind].open(spec({ mounts: [gone] }));
    rmdirSync(gone);
    await using sandbox = hosts[kind].open(spec({ mounts: [gone] }));
    for (const { exited } of [sandbox.spawn({ argv: ["true"] }), sandbox.spawn({ argv: ["true"] })]) {
      await expect(exited).rejects.toThrow(gone);
    }
  },
);
