import { expect, test } from "bun:test";
import { fileCheck } from "../../../src/plugins/checks/file.ts";
import { use } from "../../grade/records.ts";

test.each([
  [{ equals: "a\nb" }, { text: "a\nb\n" }, true, "f is as expected"],
  [{ equals: "a\nb\n" }, { text: "a\nb \n" }, false, 'f:2 is "b ", expected "b"'],
  [{ equals: "a\n" }, { text: "a\n\n" }, false, 'f:2 is "", expected the end of the file'],
  [{ equals: "" }, { problem: "does not exist" }, false, "f does not exist"],
  [{ contains: "b" }, { text: "abc" }, true, 'f contains "b"'],
  [{ contains: "B" }, { text: "abc" }, false, 'f lacks "B"'],
])("%j on %j", (options, collected, pass, reason) => {
  expect(fileCheck.run({ options: { path: "f", ...options }, collected })).toEqual({ pass, reason });
});

test("a check that expects nothing is refused", () => {
  expect(() => use(fileCheck, { path: "f" })).toThrow('give "equals" or "contains"');
  expect(() => use(fileCheck, { path: "f", contains: "" })).toThrow("every file");
});
