import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { readText } from "../cases/reading/decode.ts";
import { child, describeProblems, scalarsIn } from "../cases/reading/document.ts";
import { parseDocument } from "../cases/reading/parse.ts";
import { readData } from "../cases/reading/read-data.ts";
import { SANDBOX_KINDS } from "../sandbox/sandbox.ts";
import { messageOf, UsageError } from "../usage-error.ts";
import { duration, limits, MOST_AT_ONCE, minRates, money, shard, wholeNumber } from "./flag-values.ts";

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

function count(least: number, most?: number): v.GenericSchema<unknown, string> {
  return parsedBy(text, (value) => wholeNumber("", value, least, most));
}

/** The keys are the flags of `agency run`. */
export const ConfigSchema = v.partial(
  v.strictObject({
    agent: list,
    condition: list,
    rollouts: count(1),
    concurrency: count(1, MOST_AT_ONCE),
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
  const path = configPath(cwd);
  if (!path) return {};
  const config = readData(path, ConfigSchema);
  const absolute = (typed: string): string => absoluteIn(cwd, typed);
  for (const key of ["out", "rubric", "rubric-dir"] as const) config[key] &&= absolute(config[key]);
  config.mount &&= config.mount.map(absolute);
  config.plugin &&= config.plugin.map((spec) => (/^[.~]/.test(spec) ? absolute(spec) : spec));
  return config;
}

/** Looks up a flag's value. If it is refused and the config holds it, the refusal says where. */
export function placedInConfig<Found>(
  cwd: string,
  key: keyof Config,
  value: string,
  lookUp: () => Found,
): Found {
  try {
    return lookUp();
  } catch (thrown) {
    const path = configPath(cwd);
    if (!(thrown instanceof UsageError) || !path) throw thrown;
    const document = parseDocument({ path, text: readText(path) });
    const node = scalarsIn(child(document.root, key)).find(
      ({ text }) => splitAtCommas([text]).includes(value) || absoluteIn(cwd, text) === value,
    );
    const [message = "", ...others] = thrown.problems;
    throw node
      ? new UsageError([...describeProblems(document, [{ at: node.at, message }]), ...others])
      : thrown;
  }
}

function configPath(cwd: string): string | undefined {
  const [name, rival] = NAMES.filter((it) => existsSync(join(cwd, it)));
  if (rival) throw new UsageError(`both ${name} and ${rival} exist. Keep one of them`);
  return name && join(cwd, name);
}

/** No shell stands between the config and us to expand a tilde. */
function absoluteIn(cwd: string, path: string): string {
  return resolve(cwd, path.replace(/^~(?=\/|$)/, homedir));
}

function splitAtCommas(values: readonly string[]): string[] {
  return values.flatMap((value) => value.split(",").flatMap((item) => item.trim() || []));
}
