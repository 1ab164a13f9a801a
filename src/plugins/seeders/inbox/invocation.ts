import type { Scope } from "./log.ts";

/** A `termchart` command line, read as leniently as a model writes it. Nothing in it is validated yet. */
export interface Invocation {
  /** The subcommand as typed, or empty. */
  verb: string;
  help: boolean;
  scope: Scope;
  /** By long name. Null for a flag that ends the line with no value. */
  flags: ReadonlyMap<string, string | null>;
  operands: readonly string[];
}

// Text such as "--- Sign in ---" or "- done" is no flag.
const FLAG = /^--?([a-z][\w-]*)(?:=(.*))?$/is;
const SWITCHES = new Set(["help", "json", "stdin"]);
const SHORT = new Map(
  Object.entries({ h: "help", p: "project", a: "agent", t: "type", c: "content", f: "file", m: "message" }),
);

/** A scope left unsaid is `home`, the one that the agent was given. */
export function parseInvocation(args: readonly string[], home: Scope): Invocation {
  const { flags, words } = splitFlags(args);
  const asksHelp = words[0] === "help";
  const [verb = "", ...operands] = asksHelp ? words.slice(1) : words;
  const scope = { project: flags.get("project") ?? home.project, agent: flags.get("agent") ?? home.agent };
  const skipped = operands[0] === `${scope.project}/${scope.agent}` ? 1 : leadingNames(operands, scope);
  return { verb, help: asksHelp || flags.has("help"), scope, flags, operands: operands.slice(skipped) };
}

function leadingNames([first, second]: readonly string[], { project, agent }: Scope): number {
  return first === project && second === agent ? 2 : 0;
}

function splitFlags(args: readonly string[]): { flags: Map<string, string | null>; words: string[] } {
  const flags = new Map<string, string | null>();
  const words: string[] = [];
  const rest = args.values();
  for (const arg of rest) {
    const [, typed, attached] = FLAG.exec(arg) ?? [];
    if (arg === "--") words.push(...rest);
    else if (typed === undefined) words.push(arg);
    else {
      const name = SHORT.get(typed) ?? typed;
      flags.set(name, attached ?? (SWITCHES.has(name) ? "" : (rest.next().value ?? null)));
    }
  }
  return { flags, words };
}
