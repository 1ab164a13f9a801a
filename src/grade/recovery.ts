import type { RolloutRecord } from "../record/record.ts";
import type { Grade } from "../results/rollout-result.ts";

/** Whether a launch was admitted after the hint, and how many tool calls that took. */
export function recoveryOf({ hint, launches, transcript }: RolloutRecord): Grade["recovery"] {
  if (!hint) return null;
  const launch = launches.find((it) => it.admitted && it.at >= hint.at);
  if (!launch) return { recovered: false, steps: null };
  const calls = transcript.steps.filter((step) => step.type === "tool");
  if (calls.length === 0 || transcript.truncated) return { recovered: true, steps: null };
  // A call can reach the transcript after the launch that it made.
  const between = calls.filter(({ at }) => at > hint.at && at <= launch.at);
  return { recovered: true, steps: Math.max(1, between.length) };
}
