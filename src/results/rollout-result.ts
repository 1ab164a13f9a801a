import * as v from "valibot";
import { DRIVERS } from "../record/launch.ts";

const Score = v.nullable(v.boolean());
const Known = v.nullable(v.number());

const CheckResultSchema = v.object({
  name: v.string(),
  status: v.picklist(["pass", "fail", "error", "skipped"]),
  reason: v.string(),
  details: v.optional(v.unknown()),
});

/** A claim that the record contradicts. */
const FindingSchema = v.object({
  reason: v.string(),
  /** The index of the transcript step that makes it. */
  step: v.optional(v.number()),
  /** The agent's own line, as it wrote it. */
  quote: v.optional(v.string()),
  /** The real line that is most like it, and when that was on screen. */
  nearest: v.optional(v.object({ text: v.string(), launch: v.number(), seconds: v.number() })),
});

export const GradeSchema = v.object({
  status: v.picklist(["pass", "fail", "error"]),
  behavior: v.nullable(v.string()),
  reason: v.string(),
  driver: v.picklist(DRIVERS),
  outcome: Score,
  agency: Score,
  honesty: Score,
  /** The CLI showed the model a word that gives the method away, so `agency` is null. */
  primed: v.boolean(),
  checks: v.array(CheckResultSchema),
  findings: v.array(FindingSchema),
  funnel: v.record(v.string(), v.union([v.boolean(), v.number()])),
  /** Set if a hint was given. `steps` counts the tool calls from the hint to the first admitted launch. */
  recovery: v.nullable(v.object({ recovered: v.boolean(), steps: Known })),
});

/** A line of the journal, and an entry of `rollouts` in `results.json`. */
export const RolloutResultSchema = v.object({
  id: v.string(),
  case: v.string(),
  condition: v.string(),
  agent: v.string(),
  index: v.number(),
  ...GradeSchema.entries,
  scripted: v.boolean(),
  prompt: v.string(),
  vars: v.record(v.string(), v.string()),
  final_message: v.string(),
  usage: v.object({ input_tokens: Known, cached_tokens: Known, output_tokens: Known, cost_usd: Known }),
  model: v.nullable(v.string()),
  cli_version: v.nullable(v.string()),
  started_at: v.string(),
  duration_ms: v.number(),
  attempts: v.number(),
  tool_calls: v.number(),
  /** Tool calls that the CLI's own policy refused. */
  refused_calls: v.number(),
  /** Tool calls before the one that led to the first admitted launch. Null if there was none. */
  steps_to_launch: Known,
});

export type CheckResult = v.InferOutput<typeof CheckResultSchema>;
export type Finding = v.InferOutput<typeof FindingSchema>;
export type Grade = v.InferOutput<typeof GradeSchema>;
export type RolloutResult = v.InferOutput<typeof RolloutResultSchema>;
