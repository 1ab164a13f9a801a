import { expect, test } from "bun:test";
import { chmodSync, readdirSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { readUntrusted } from "../../src/sandbox/untrusted.ts";
import { until } from "../support/agency.ts";
import { scratch } from "../support/scratch.ts";

const dir = scratch({
  secret: "secret",
  "project/sub/file": "é\n",
  "project/huge": "",
  "project/locked": "text",
});
const root = join(dir, "project");
const links = {
  relative: "sub/../sub/file",
  absolute: "/srv/project/sub/file",
  folder: "sub",
  up: "../secret",
  out: join(dir, "secret"),
  outFolder: dir,
  sneaky: "/srv/project/../secret",
  device: "/dev/zero",
  dangling: "nowhere",
  loop: "loop",
};
for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
truncateSync(join(root, "huge"), 2 ** 36);
chmodSync(join(root, "locked"), 0);
Bun.spawnSync(["mkfifo", join(root, "fifo")]);

test.each(["sub/file", "./sub//file", "relative", "absolute", "folder/file"])("reads %s", (path) => {
  expect(readUntrusted(root, path)).toEqual({ text: "é\n" });
});

test.each([
  ["missing", "does not exist"],
  ["dangling", "does not exist"],
  ["sub/file/more", "does not exist"],
  ["../secret", "is out of the workspace"],
  ["up", "is a link out of the workspace"],
  ["out", "is a link out of the workspace"],
  ["outFolder/secret", "is a link out of the workspace"],
  ["sneaky", "is a link out of the workspace"],
  ["device", "is a link out of the workspace"],
  ["loop", "is a loop of links"],
  ["sub", "is a folder"],
  ["fifo", "is not a regular file"],
  ["huge", "is larger than 8 MiB"],
  ["locked", "may not be read"],
])("says that %s %s, and leaves nothing open", (path, problem) => {
  const before = readdirSync("/proc/self/fd").length;
  expect(readUntrusted(root, path)).toEqual({ problem });
  expect(readdirSync("/proc/self/fd").length).toBeLessThanOrEqual(before);
});

test("never reads outside while a folder is swapped for a link", async () => {
  const outside = scratch({ file: "secret" });
  const racing = scratch({ "real/file": "inside" });
  symlinkSync(outside, join(racing, "link"));
  const swap = "import os\nwhile True:\n for it in 'real', 'link': os.rename(it, 'x'); os.rename('x', it)";
  await using _ = Bun.spawn(["/usr/bin/python3", "-c", swap], { cwd: racing });
  const seen = new Set();
  await until(() => {
    for (let i = 0; i < 2000; i++) seen.add(Object.values(readUntrusted(racing, "x/file"))[0]);
    return seen.has("inside") && seen.has("is a link out of the workspace");
  });
  expect(seen).not.toContain("secret");
});
