import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { resolve } from "node:path";
import { readConfig } from "../config/config.ts";
import {
  duration,
  limits,
  MOST_AT_ONCE,
  minRates,
  money,
  shard,
  wholeNumber,
} from "../config/flag-values.ts";
import type { Settings } from "../results/manifest.ts";
import { SANDBOX_KINDS } from "../sandbox/sandbox.ts";
import type { Flags, FlagValues } from "./command.ts";

export const JUDGE_FLAGS = {
  judge: { type: "string", hint: "provider:model", description: "The judge: anthropic:… or google:…" },
  rubric: { type: "string", hint: "file", description: "The judge's rubric" },
  "rubric-name": { type: "string", hint: "name", description: "A rubric to look up in --rubric-dir" },
  "rubric-dir": { type: "string", hint: "dir", description: "Where rubrics are looked up" },
} as const satisfies Flags;

export const SANDBOX_FLAGS = {
  mount: { type: "repeated", hint: "path", description: "Show a host path in the sandbox, read-only" },
  env: { type: "list", hint: "name", description: "Pass a variable into the sandbox" },
  limit: {
    type: "list",
    hint: "name=size",
    description: "For each rollout: processes=1024,memory=4G,disk=4G",
  },
  plugin: { type: "repeated", hint: "spec", description: "A plugin's file, folder or package" },
  sandbox: {
    type: "string",
    choices: ["auto", ...SANDBOX_KINDS],
    hint: "kind",
    description: "bubblewrap, unshare or none (default: auto)",
  },
} as const satisfies Flags;

export const RUN_FLAGS = {
  agent: { type: "list", alias: "a", hint: "name[:model]", description: "Agents to run" },
  condition: { type: "list", alias: "c", hint: "id", description: "Conditions (default: each case's own)" },
  rollouts: { type: "string", alias: "n", hint: "count", description: "Rollouts for each cell (default: 5)" },
  concurrency: {
    type: "string",
    alias: "j",
    hint: "count",
    description: "Rollouts at once (default: by cores and memory)",
  },
  seed: { type: "string", hint: "text", description: "Fixes every draw (default: random)" },
  timeout: { type: "string", hint: "time", description: "For each rollout, as 90s or 10m (default: 10m)" },
  "max-turns": {
    type: "string",
    hint: "count",
    description: "Model turns for each rollout (default: no limit)",
  },
  out: { type: "string", hint: "dir", description: "The run folder (default: agency-runs/<time>-<id>)" },
  rehearse: { type: "boolean", description: "Run the real CLI against a scripted model: no key, no cost" },
  command: { type: "string", hint: "cmd", description: "The exec agent's command" },
  ...SANDBOX_FLAGS,
  ...JUDGE_FLAGS,
  "user-model": {
    type: "string",
    hint: "provider:model",
    description: "Plays a case's persona (default: the judge)",
  },
  "min-rate": { type: "list", hint: "metric=rate", description: "Exit by each cell's rate, as pass=0.8" },
  retries: {
    type: "string",
    hint: "count",
    description: "Further tries after a transient fault (default: 2)",
  },
  "max-cost": { type: "string", hint: "usd", description: "Start no rollout once this much is spent" },
  shard: { type: "string", hint: "i/n", description: "Run the I-th of N parts, from 1" },
  "dry-run": { type: "boolean", description: "Print the plan, and run nothing" },
  json: { type: "boolean", description: "Print results.json in place of the grid" },
} as const satisfies Flags;

export type RunFlags = FlagValues<typeof RUN_FLAGS>;

/** The flags as typed, over the defaults of `agency.config.yaml`. */
export function withConfig<Typed extends RunFlags>(flags: Typed): RunFlags & Typed {
  return { ...(readConfig(process.cwd()) as RunFlags), ...flags };
}

export function settingsFrom(operands: readonly string[], typed: RunFlags): Settings {
  const flags = withConfig(typed);
  return {
    targets: operands.map(absoluteIfPath),
    agents: [...new Set(flags.agent)],
    conditions: flags.condition ?? [],
    rollouts: wholeNumber("rollouts", flags.rollouts, 1) ?? 5,
    seed: flags.seed ?? randomBytes(6).toString("hex"),
    cwd: process.cwd(),
    concurrency: wholeNumber("concurrency", flags.concurrency, 1, MOST_AT_ONCE) ?? defaultConcurrency(),
    timeout_ms: duration("timeout", flags.timeout ?? "10m"),
    retries: wholeNumber("retries", flags.retries, 0) ?? 2,
    rehearse: flags.rehearse ?? false,
    sandbox: flags.sandbox ?? "auto",
    mounts: (flags.mount ?? []).map((path) => resolve(path)),
    env: flags.env ?? [],
    plugins: [...new Set([...(withConfig({}).plugin ?? []), ...(typed.plugin ?? [])].map(absoluteIfPath))],
    min_rates: minRates(flags["min-rate"] ?? []),
    limits: flags.limit && limits(flags.limit),
    command: flags.command,
    max_turns: wholeNumber("max-turns", flags["max-turns"], 1),
    max_cost: money("max-cost", flags["max-cost"]),
    shard: shard(flags.shard),
    user_model: flags["user-model"],
    ...judgeSettingsFrom(flags),
  };
}

/** For `verify` and `shell`, which take the config's host settings but not its choice of what to run or pay for. */
export function scriptSettingsFrom(operands: readonly string[], typed: RunFlags): Settings {
  const unwanted = { agents: [], judge: undefined, max_turns: undefined };
  return { ...settingsFrom(operands, typed), ...unwanted, conditions: typed.condition ?? [] };
}

export function judgeSettingsFrom(flags: FlagValues<typeof JUDGE_FLAGS>): Partial<Settings> {
  const settings = {
    judge: flags.judge,
    rubric: flags.rubric && resolve(flags.rubric),
    rubric_name: flags["rubric-name"],
    rubric_dir: flags["rubric-dir"] && resolve(flags["rubric-dir"]),
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
}

/** Stored settings must mean the same from any working folder. A bare name may be an id, and stays. */
export function absoluteIfPath(spec: string): string {
  return /[/.]/.test(spec) && existsSync(spec) ? resolve(spec) : spec;
}

/** An agent mostly waits for its model, so cores allow two each; a CLI with its tools takes up to 512 MB. */
function defaultConcurrency(): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return Math.max(1, Math.min(2 * availableParallelism(), Math.floor(memory / 2 ** 29), 32));
}
