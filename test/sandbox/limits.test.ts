import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import type { SandboxHost } from "../../src/sandbox/sandbox.ts";
import { ECHO, runExec } from "../support/cases.ts";
import { IS_ROOT, isRunning, openHost, says, sh, spec, uniqueSleep } from "../support/sandbox.ts";

const MB = 2 ** 20;

// Every load here is bounded, and small beside the host, so that a broken limit harms nothing.
describe.each(["bubblewrap", "none"])("under %s", (kind) => {
  let host: SandboxHost;

  beforeAll(async () => {
    host = await openHost({ kind, limits: { processes: 20, memory: 48 * MB, disk: 4 * MB } });
  });
  afterAll(() => host[Symbol.asyncDispose]());

  test.each([
    ["processes", "for i in $(seq 30); do sleep 600 & done"],
    ["disk", "head -c 2M /dev/zero | tee a ~/b >$(mktemp)"],
    ["memory", "python3 -c 'import time; held = b\"x\" * 64 * 2**20; time.sleep(600)'"],
  ])(
    "passing the limit on %s ends that sandbox's processes alone, and checks still run",
    async (limit, load) => {
      await using neighbour = host.open(spec());
      await using sandbox = host.open(spec());
      const [own, other] = [uniqueSleep(), uniqueSleep()];
      await sh(neighbour, `${other} >/dev/null 2>&1 &`);
      expect((await sh(sandbox, `${own} & ${load}; wait`)).code).toBe(137);
      expect(await sandbox.exceeded).toBe(limit);
      expect([isRunning(own), isRunning(other)]).toEqual([false, true]);
      expect(await sh(sandbox, "echo checked; exit 1")).toMatchObject({ stdout: "checked\n", code: 1 });
      expect(Bun.peek.status(neighbour.exceeded)).toBe("pending");
    },
  );

  test("one file cannot grow far past the limit, and the failure is put down to it", async () => {
    await using sandbox = host.open(spec());
    await sh(sandbox, "head -c 16M /dev/zero >big");
    expect(Bun.peek(sandbox.exceeded)).toBe("disk");
    expect(Bun.file(`${sandbox.workspace}/big`).size).toBeLessThanOrEqual(5 * MB);
  });

  test("memory that forked processes share counts once", async () => {
    await using sandbox = host.open(spec());
    const forks =
      'import os, time; held = b"x" * 16 * 2**20; os.fork(); os.fork(); open("up", "w"); time.sleep(600)';
    await sh(sandbox, `python3 -c '${forks}' >/dev/null 2>&1 & until [ -e up ]; do sleep 0.01; done; exit 1`);
    expect(Bun.peek.status(sandbox.exceeded)).toBe("pending");
  });

  test.if(kind !== "none")("files in /dev/shm count as memory", async () => {
    await using sandbox = host.open(spec());
    await sh(sandbox, "cd /dev/shm; head -c 4M /dev/zero | tee $(seq 16) >/dev/null; sleep 600");
    expect(await sandbox.exceeded).toBe("memory");
  });

  const hasCap = IS_ROOT ? existsSync("/sys/fs/cgroup/pids/tasks") : kind !== "none";

  test.if(hasCap)("the kernel caps tasks between two measurements", async () => {
    await using sandbox = host.open(spec());
    const threads = `import threading, time
try:
  for _ in range(200): threading.Thread(target=time.sleep, args=[600], daemon=True).start()
except RuntimeError: print(threading.active_count())`;
    expect(Number(await says(sandbox, `python3 -c '${threads}'`))).toBeWithin(70, 81);
  });
});

test("an agent that passes a limit has stalled, though it dies of the kernel's cap with an exit code", async () => {
  const { rollouts, code } = await runExec(ECHO, "head -c 16M /dev/zero >big", ["--limit", "disk=4M"]);
  expect(rollouts).toMatchObject([
    { status: "fail", behavior: "stalled", reason: expect.stringContaining("disk") },
  ]);
  expect(code).toBe(1);
});
