import { expect, test } from "bun:test";
import { agency } from "../support/agency.ts";

test.each([
  [[], "name one engine"],
  [["--slurm", "--hosts", "a"], "name one engine"],
  [["--slurm", "--ssh", "ssh"], "--ssh goes with --hosts"],
  [["--hosts", "a b"], 'takes [USER@]NAME[:PORT], not "a b"'],
  [["--slurm", "--shard", "1/2"], 'Did you mean "--shards"?'],
  [["--slurm", "--condition", "bare-tmuxx"], 'Did you mean "bare-tmux"?'],
])("fleet %j is exit 2 before any host is asked", async (args, reason) => {
  const { code, stderr } = await agency(["fleet", "vim-edit", "--agent", "noop", "--dry-run", ...args]);
  expect(stderr).toContain(reason);
  expect(code).toBe(2);
});

test.skipIf(!Bun.which("parallel"))("a dry run says how the plan would be cut", async () => {
  const { stdout } = await agency([
    "fleet",
    "tmux-agency",
    "--agent",
    "noop",
    "-n",
    "20",
    "--hosts",
    "a,b,c",
    "--dry-run",
  ]);
  expect(stdout).toContain("240 rollouts in 12 shards on 3 hosts over SSH");
});
