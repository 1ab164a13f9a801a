import * as v from "valibot";
import { SANDBOX_KINDS } from "../sandbox/sandbox.ts";

/** The newest run folder format that this release opens, and the one that it writes. */
export const FORMAT = 1;

const Texts = v.array(v.string());
const TextByName = v.record(v.string(), v.string());

/** What was asked for: all that `resume` needs to make the same plan again. It holds no secret. */
const SettingsSchema = v.object({
  /** Case ids, sets and absolute paths. */
  targets: Texts,
  agents: Texts,
  conditions: Texts,
  /** For each cell. */
  rollouts: v.number(),
  seed: v.string(),
  /** Where `./cases`, the config and plugin packages were looked for. */
  cwd: v.string(),
  concurrency: v.number(),
  timeout_ms: v.number(),
  retries: v.number(),
  rehearse: v.boolean(),
  sandbox: v.picklist(["auto", ...SANDBOX_KINDS]),
  mounts: Texts,
  /** Names alone. */
  env: Texts,
  plugins: Texts,
  min_rates: v.record(v.string(), v.number()),
  /** `processes`, and `memory` and `disk` in bytes, where they differ from the defaults. */
  limits: v.optional(v.record(v.string(), v.number())),
  command: v.optional(v.string()),
  max_turns: v.optional(v.number()),
  max_cost: v.optional(v.number()),
  shard: v.optional(v.object({ index: v.number(), count: v.number() })),
  judge: v.optional(v.string()),
  user_model: v.optional(v.string()),
  rubric: v.optional(v.string()),
  rubric_name: v.optional(v.string()),
  rubric_dir: v.optional(v.string()),
});

export const RunInfoSchema = v.object({
  id: v.string(),
  seed: v.string(),
  started_at: v.string(),
  versions: v.object({ agency: v.string(), bun: v.string() }),
  host: v.object({ name: v.string(), kernel: v.string(), arch: v.string(), cores: v.number() }),
  sandbox: v.picklist(SANDBOX_KINDS),
  case_hashes: TextByName,
  condition_hashes: TextByName,
  /** By the agent as typed. */
  agents: v.record(
    v.string(),
    v.object({
      scripted: v.boolean(),
      version: v.nullable(v.string()),
      /** What was set for its CLI under each condition. */
      launches: v.record(v.string(), v.object({ argv: Texts, env: TextByName, files: TextByName })),
    }),
  ),
  settings: SettingsSchema,
  /** The folders that `merge` joined into this one. */
  merged_from: v.optional(
    v.array(v.object({ id: v.string(), host: v.string(), shard: v.optional(v.string()) })),
  ),
  /** Each later grading, and the cases as they stood for it. */
  regrades: v.optional(v.array(v.object({ at: v.string(), case_hashes: TextByName }))),
});

export const CellKeySchema = v.object({ case: v.string(), condition: v.string(), agent: v.string() });

/** `run.json`, written before the first rollout. */
export const ManifestSchema = v.object({
  format: v.number(),
  run: RunInfoSchema,
  cells: v.array(CellKeySchema),
});

export type Settings = v.InferOutput<typeof SettingsSchema>;
export type RunInfo = v.InferOutput<typeof RunInfoSchema>;
export type CellKey = v.InferOutput<typeof CellKeySchema>;
export type Manifest = v.InferOutput<typeof ManifestSchema>;
