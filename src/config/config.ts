import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { readData } from "../cases/reading/read-data.ts";
import { SANDBOX_KINDS } from "../sandbox/sandbox.ts";
import { UsageError } from "../usage-error.ts";

const NAMES = ["agency.config.yaml", "agency.config.yml", "agency.config.json"];

const text = v.pipe(v.string(), v.nonEmpty("must not be empty"));
const scalar = v.pipe(v.union([v.number(), text]), v.transform(String));
const repeated = v.pipe(
  v.union([text, v.array(text)]),
  v.transform((value) => [value].flat()),
);
const list = v.pipe(
  repeated,
  v.transform((values) => splitAtCommas(values)),
);
const rates = v.pipe(
  v.union([text, v.array(text), v.record(text, scalar)]),
  v.transform((value) =>
    typeof value === "string" || Array.isArray(value)
      ? splitAtCommas([value].flat())
      : Object.entries(value).map((pair) => pair.join("=")),
  ),
);

/** The keys are the flags of `agency run`. */
export const ConfigSchema = v.partial(
  v.strictObject({
    agent: list,
    condition: list,
    rollouts: scalar,
    concurrency: scalar,
    seed: scalar,
    timeout: scalar,
    "max-turns": scalar,
    out: text,
    rehearse: v.boolean(),
    command: text,
    mount: repeated,
    env: list,
    plugin: repeated,
    sandbox: v.picklist(["auto", ...SANDBOX_KINDS]),
    judge: text,
    rubric: text,
    "rubric-name": text,
    "rubric-dir": text,
    "user-model": text,
    "min-rate": rates,
    retries: scalar,
    "max-cost": scalar,
    shard: text,
    "dry-run": v.boolean(),
    json: v.boolean(),
  }),
);

export type Config = v.InferOutput<typeof ConfigSchema>;

/** The defaults in a folder's `agency.config.yaml`, shaped as the flags would be, with paths made absolute. */
export function readConfig(cwd: string): Config {
  const [name, rival] = NAMES.filter((it) => existsSync(join(cwd, it)));
  if (!name) return {};
  if (rival) throw new UsageError(`both ${name} and ${rival} exist. Keep one of them`);
  const config = readData(join(cwd, name), ConfigSchema);

  // No shell stands between this file and us to expand a tilde.
  const absolute = (path: string): string => resolve(cwd, path.replace(/^~(?=\/|$)/, homedir));
  for (const key of ["out", "rubric", "rubric-dir"] as const) config[key] &&= absolute(config[key]);
  config.mount &&= config.mount.map(absolute);
  config.plugin &&= config.plugin.map((spec) => (/^[.~]/.test(spec) ? absolute(spec) : spec));
  return config;
}

function splitAtCommas(values: readonly string[]): string[] {
  return values.flatMap((value) => value.split(",").flatMap((item) => item.trim() || []));
}
