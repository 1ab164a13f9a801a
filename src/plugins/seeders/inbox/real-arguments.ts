import { basename, join } from "node:path";
import type { CommandCall } from "agency";
import type { Invocation } from "./invocation.ts";
import { scopeName } from "./log.ts";

const SCOPED_VERBS = ["push", "pull", "inbox", "reply"];

/** Adds the suffix wherever the project is named, and spells out a scope that was left unsaid. */
export function withSuffix(args: readonly string[], invocation: Invocation, suffix: string): string[] {
  const { verb, help, scope, flags } = invocation;
  const project = scope.project + suffix;
  const renamed = args.map((arg, at) => {
    if (arg === scopeName(scope)) return scopeName({ ...scope, project });
    if (arg === `--project=${scope.project}`) return `--project=${project}`;
    return arg === scope.project && !["--agent", "-a"].includes(args[at - 1] ?? "") ? project : arg;
  });
  if (help || !SCOPED_VERBS.includes(verb) || renamed.some((arg) => arg.includes(project))) return renamed;
  return [...renamed, "--project", project, ...(flags.has("agent") ? [] : ["--agent", scope.agent])];
}

/** If the argument names a file in the sandbox, copies that into `folder` and names the copy instead. */
export async function copyIn(arg: string, at: number, folder: string, call: CommandCall): Promise<string> {
  const [, prefix = "", path = ""] = /^((?:--[\w-]+=)?@?)([^\n]{1,1024})$/.exec(arg) ?? [];
  if (at === 0 || !path || path.startsWith("-") || path === "/dev/stdin") return arg;
  const text = await call.readFile(path);
  if (text === null) return arg;
  // A plain name stays as it is, since it may be a word that only happens to match a file.
  const copy = path === basename(path) ? path : `${at}-${basename(path)}`;
  await Bun.write(join(folder, copy), text);
  return prefix + copy;
}

/** Whether it is a path out of the working folder, which on the host would name what the sandbox hides. */
export function leadsOutside(arg: string): boolean {
  return /^(-[\w-]+=|-\w)?@?(file:|\/|~|(.*\/)?\.\.(\/|$))/.test(arg);
}
