import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { readData } from "../cases/reading/read-data.ts";
import { SANDBOX_KINDS } from "../sandbox/sandbox.ts";
import { messageOf, UsageError } from "../usage-error.ts";
import { duration, limits, minRates, money, shard, wholeNumber } from "./flag-values.ts";

const NAMES = ["agency.config.yaml", "agency.config.yml", "agency.config.json"];

const text = v.pipe(v.string(), v.nonEmpty("must not be empty"));
const repeated = v.pipe(
  v.union([text, v.array(text)]),
  v.transform((value) => [value].flat()),
);
const list = v.pipe(
  repeated,
  v.transform((values) => splitAtCommas(values)),
);
const pairs = v.pipe(
  v.union([text, v.array(text), v.record(text, text)]),
  v.transform((value) =>
    typeof value === "string" || Array.isArray(value)
      ? splitAtCommas([value].flat())
      : Object.entries(value).map((pair) => pair.join("=")),
  ),
);

/** Holds a value to its flag's own parser here, where the line is known. */
function parsedBy<Value>(
  schema: v.GenericSchema<unknown, Value>,
  parse: (value: Value) => unknown,
): v.GenericSchema<unknown, Value> {
  return v.pipe(
    schema,
    v.rawCheck(({ dataset, addIssue }) => {
      try {
        if (dataset.typed && !dataset.issues) parse(dataset.value);
      } catch (thrown) {
        addIssue({ message: messageOf(thrown).replace(/^--\S* /, "") });
      }
    }),
  );
}

function count(least: number): v.GenericSchema<unknown, string> {
  return parsedBy(text, (value) => wholeNumber("", value, least));
}

/** The keys are the flags of `agency run`. */
export const ConfigSchema = v.partial(
  v.strictObject({
    agent: list,
    condition: list,
    rollouts: count(1),
    concurrency: count(1),
    seed: text,
    timeout: parsedBy(text, (value) => duration("", value)),
    "max-turns": count(1),
    out: text,
    rehearse: v.boolean(),
    command: text,
    mount: repeated,
    env: list,
    plugin: repeated,
    sandbox: v.picklist(["auto", ...SANDBOX_KINDS]),
    limit: parsedBy(pairs, limits),
    judge: text,
    rubric: text,
    "rubric-name": text,
    "rubric-dir": text,
    "user-model": text,
    "min-rate": parsedBy(pairs, minRates),
    retries: count(0),
    "max-cost": parsedBy(text, (value) => money("", value)),
    shard: parsedBy(text, shard),
    "dry-run": v.boolean(),
    json: v.boolean(),
  }),
);

type Config = v.InferOutput<typeof ConfigSchema>;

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
