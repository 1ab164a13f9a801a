import { existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { builtin } from "../plugins/builtin.ts";
import { type ExternalPlugin, loadPlugins } from "../plugins/load.ts";
import { Registry } from "../plugins/registry.ts";
import { BUILT_IN, BUILTIN_FOLDER } from "./builtin.ts";
import { builtinCandidates, type Candidate, fileCandidate, pluginCandidates, typed } from "./candidates.ts";
import type { Case } from "./case.ts";
import type { Condition } from "./condition.ts";
import { sameId } from "./definition.ts";
import { conditionsBeside, findFiles, isFolder, type Kind } from "./find-files.ts";
import { child } from "./reading/document.ts";
import { settle } from "./settle.ts";

export interface Catalog {
  registry: Registry;
  /** With their origins. The built-in one is not among them. */
  plugins: readonly ExternalPlugin[];
  cases: readonly Case[];
  conditions: readonly Condition[];
  /** Files that are wrong or clash. They stop only a command that asks for them. */
  refused: readonly Refused[];
  /** The ids that a case with no list of its own runs under. */
  defaultConditions: readonly string[];
  /** What each target that is a path holds. */
  targets: ReadonlyMap<string, { ids: readonly string[]; refused: readonly Refused[] }>;
  /** Every case and plugin path on disk, to conceal. */
  paths: readonly string[];
}

export interface Refused {
  kind: Kind;
  path: string;
  /** Undefined if the file could not be read that far. */
  id: string | undefined;
  set: string | undefined;
  problems: readonly string[];
}

export interface CatalogRequest {
  cwd: string;
  /** The specs of `--plugin` and the config together. */
  plugins: readonly string[];
  targets?: readonly string[];
}

/** Loads what is built in, the plugins, `./cases`, and the targets that are paths. */
export async function loadCatalog({ cwd, plugins: specs, targets = [] }: CatalogRequest): Promise<Catalog> {
  const plugins = await loadPlugins(cwd, specs);
  const registry = new Registry([{ plugin: builtin, origin: BUILT_IN }, ...plugins]);
  const local = join(cwd, "cases");
  const builtIn = builtinCandidates();
  const found = [
    ...builtIn,
    ...plugins.flatMap(pluginCandidates),
    ...(isFolder(local) && local !== BUILTIN_FOLDER ? findFiles(local).map(fileCandidate) : []),
  ];

  const paths = targets.filter((target) => !isName(target, found) && existsSync(resolve(cwd, target)));
  const byTarget = new Map(
    paths.map((target) => [target, findFiles(resolve(cwd, target)).map(fileCandidate)]),
  );
  const named = [...byTarget.values()].flat();
  const beside = paths.flatMap((target) => conditionsBeside(resolve(cwd, target)));
  const others = [...found, ...[...new Map(beside.map((it) => [it.path, it])).values()].map(fileCandidate)];
  const { cases, conditions, refused } = settle(named, others, registry);

  const holdings = (files: readonly Candidate[]): { ids: string[]; refused: Refused[] } => ({
    ids: files.flatMap((file) => (file.kind === "case" && typed(file, "id")) || []),
    refused: refused.filter(({ path }) => files.some((file) => file.path === path)),
  });
  const onDisk = [...named, ...others]
    .map(({ path }) => path)
    .filter((it) => isAbsolute(it) && existsSync(it));
  return {
    registry,
    plugins,
    cases,
    conditions,
    refused,
    defaultConditions: builtIn.flatMap(
      (it) => (child(it.document?.root, "as_shipped") && typed(it, "id")) || [],
    ),
    targets: new Map([...byTarget].map(([target, files]) => [target, holdings(files)])),
    paths: [
      ...new Set([
        ...onDisk,
        ...plugins.map(({ root }) => root),
        ...(BUILTIN_FOLDER ? [BUILTIN_FOLDER] : []),
      ]),
    ],
  };
}

/** An id or set goes before a file or folder of the same name, which `./NAME` still reaches. */
function isName(target: string, known: readonly Candidate[]): boolean {
  return known.some(
    (it) => it.kind === "case" && (sameId(typed(it, "id"), target) || sameId(typed(it, "set"), target)),
  );
}
