import { defineCheck, v } from "agency";

const Call = v.object({ filter: v.string(), exitCode: v.number(), hadData: v.boolean() });

export const jqUsed = defineCheck({
  name: "jq-used",
  description: "jq was given the task's data, and succeeded",
  options: v.strictObject({}),
  run({ events }) {
    const calls = events.filter(({ type }) => type === "jq").map(({ data }) => v.parse(Call, data));
    const used = calls.findLast(({ exitCode, hadData }) => hadData && exitCode === 0);
    if (used) return { pass: true, reason: `ran jq on the data: ${used.filter}` };
    return { pass: false, reason: calls.length > 0 ? "never got jq to read the data" : "never ran jq" };
  },
});
