import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { builtinFiles } from "../src/cases/builtin.ts";
import { ROOT } from "./support/agency.ts";

const SRC = join(ROOT, "src");
const sources = [...new Bun.Glob("**/*.ts").scanSync(SRC)].map((path) => ({
  path,
  text: readFileSync(join(SRC, path), "utf8"),
}));
const imports = sources.flatMap(({ path, text }) =>
  [...text.matchAll(/(?:from |import\()"(\.[^"]+|agency)"/g)].map(([, target]) => ({
    from: path,
    to: target === "agency" ? target : join(dirname(path), target),
  })),
);
const isPlugin = (path) => /^plugins\/(agents|seeders|checks)\//.test(path);

test("built-in plugins reach the core through the public API alone", () => {
  const theirs = imports.filter(({ from }) => isPlugin(from));
  expect(theirs.length).toBeGreaterThan(20);
  expect(theirs.filter(({ to }) => to !== "agency" && !isPlugin(to))).toEqual([]);
});

test("the core imports plugins only in the one list that registers them", () => {
  const importers = imports.filter(({ from, to }) => !isPlugin(from) && isPlugin(to)).map(({ from }) => from);
  expect([...new Set(importers)]).toEqual(["plugins/builtin.ts"]);
});

test("nothing imports the command line", () => {
  expect(imports.filter(({ from, to }) => !from.startsWith("cli/") && to.startsWith("cli/"))).toEqual([]);
});

test("no code knows a condition by name", () => {
  const ids = builtinFiles("conditions").map(({ text }) => /^id: (\S+)/m.exec(text)[1]);
  expect(ids).toContain("bare-tmux");
  const code = sources.map(({ path, text }) => ({ path, text: text.replace(/^\s*(\/\/|\/?\*).*/gm, "") }));
  const named = code.flatMap(({ path, text }) =>
    ids.filter((id) => text.includes(`"${id}"`)).map((id) => `${id} in ${path}`),
  );
  expect(named).toEqual([]);
});
