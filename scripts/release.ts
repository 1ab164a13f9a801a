// Builds the Linux x64 and arm64 executables, with their checksums, into dist/release.

import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { dependencies } from "../package.json";
import { compile } from "./compile.ts";

const ROOT = join(import.meta.dir, "..");
const RELEASE = join(ROOT, "dist/release");
const BUN_PACKAGES = { x64: "@oven/bun-linux-x64", arm64: "@oven/bun-linux-aarch64" } as const;

/** npm installs only this machine's Bun, so each is unpacked from its own package. */
async function bunFrom(name: string): Promise<string> {
  const folder = join(ROOT, ".cache", `${name}@${dependencies.bun}`);
  const executable = join(folder, "package/bin/bun");
  if (existsSync(executable)) return executable;
  mkdirSync(folder, { recursive: true });
  const tarball = await $`npm pack --silent ${name}@${dependencies.bun}`.cwd(folder).text();
  await $`tar -xzf ${tarball.trim()}`.cwd(folder);
  return executable;
}

rmSync(RELEASE, { recursive: true, force: true });
const names: string[] = [];
for (const arch of ["x64", "arm64"] as const) {
  const name = `agency-linux-${arch}`;
  await compile(join(RELEASE, name), {
    target: `bun-linux-${arch}`,
    executablePath: await bunFrom(BUN_PACKAGES[arch]),
  });
  names.push(name);
}
await $`sha256sum ${names} | tee SHA256SUMS`.cwd(RELEASE);
