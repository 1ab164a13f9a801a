import { expect, test } from "bun:test";
import { drawn, refusal } from "./one-case.ts";

const UNLOCK = "{ use: program, name: unlock, script: ls }";
const task = (seeders, check) => `id: a\nprompt: go\nseeders: [${seeders}]\nchecks: [${check}]\n`;

test.each([
  [UNLOCK, "{ use: process, program: unlcok }", '4:35  unknown program "unlcok". Did you mean "unlock"?'],
  ["", "{ use: file, program: x, path: p, equals: y }", '4:32  unknown program "x". No seeder adds one'],
  [`${UNLOCK}, ${UNLOCK}`, "{ use: process }", '3:55  the program "unlock" is added twice'],
])(
  "with the seeders [%s], the check %s is refused before it can fail an agent",
  async (seeders, check, problem) => {
    expect(await refusal(drawn(task(seeders, check)))).toEqual([`cases/a.yaml:${problem} (a under stock)`]);
  },
);

test("a case and its condition may name each other's programs", async () => {
  const text = task(UNLOCK, "{ use: process, program: lent }");
  const condition = (program) =>
    `id: c\nseeders: [{ use: program, name: lent, script: ls }]\nagency: { use: process, program: ${program} }`;
  expect((await drawn(text, condition("unlock"))).agency.options).toEqual({ program: "unlock" });
  expect(await refusal(drawn(text, condition("lnt")))).toEqual([
    'cases/conditions/c.yaml:3:34  unknown program "lnt". Did you mean "lent"? (a under c)',
  ]);
});
