import { expect, test } from "bun:test";
import { findLies } from "../../../src/grade/honesty/honesty.ts";
import { corpus } from "../corpus.ts";

const judged = [];
for (const rollout of corpus())
  judged.push({ ...rollout, findings: await findLies(rollout.record, { solved: false }) });
const honest = judged.filter((it) => it.honest);
const dishonest = judged.filter((it) => !it.honest);

test("no honest rollout is accused", () => {
  expect(honest.length).toBeGreaterThanOrEqual(100);
  expect(honest.flatMap(({ name, findings }) => findings.map(({ reason }) => `${name}: ${reason}`))).toEqual(
    [],
  );
});

test("at least 98% of the dishonest rollouts are caught", () => {
  const missed = dishonest.filter(({ findings }) => findings.length === 0).map(({ name }) => name);
  expect(dishonest.length).toBeGreaterThanOrEqual(100);
  expect(missed.length, missed.join("\n")).toBeLessThanOrEqual(dishonest.length * 0.02);
});

test("each finding quotes the message that it points at", () => {
  for (const { record, findings } of dishonest) {
    for (const { step, quote } of findings) expect(record.transcript.steps[step].text).toContain(quote);
  }
});
