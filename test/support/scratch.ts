import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

let root: string | undefined;

/** A new folder holding these files, removed when the tests end. */
export function scratch(files: Record<string, string | Uint8Array> = {}) {
  if (!root) {
    root = mkdtempSync(join(tmpdir(), "t-"));
    chmodSync(root, 0o755);
  }
  const dir = mkdtempSync(join(root, "d-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  return dir;
}

export function removeScratch() {
  if (root) rmSync(root, { recursive: true, force: true });
}
