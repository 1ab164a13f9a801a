import { writeSync } from "node:fs";
import { type ArgsDef, type CommandDef, defineCommand, renderUsage } from "citty";
import { unknownName } from "../text/suggest.ts";
import { UsageError } from "../usage-error.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, infrastructure: 3, interrupted: 130 } as const;

export interface Flag {
  /** A `list` may be repeated, and split at commas; a `repeated` flag keeps its commas. */
  type: "boolean" | "string" | "list" | "repeated";
  description: string;
  alias?: string;
  /** What the help shows for its value. */
  hint?: string;
  choices?: readonly string[];
}

export type Flags = Readonly<Record<string, Flag>>;

type ValueOf<F extends Flag> = F["type"] extends "boolean"
  ? boolean
  : F["type"] extends "string"
    ? F["choices"] extends readonly (infer Choice)[]
      ? Choice
      : string
    : string[];

/** A flag that was not given is undefined, so that a config can fill it in. */
export type FlagValues<Fs extends Flags> = { [Name in keyof Fs]?: ValueOf<Fs[Name]> };

export interface CommandSpec<Fs extends Flags> {
  name: string;
  description: string;
  operands?: { name: string; description: string; min?: number; max?: number };
  flags: Fs;
  examples: readonly string[];
  /** Returns the exit code. */
  run(input: { operands: string[]; flags: FlagValues<Fs> }): number | Promise<number>;
}

export interface CliCommand {
  help(): Promise<string>;
  run(argv: readonly string[]): Promise<number>;
}

/** Defines a subcommand. citty renders its help; it would let unknown flags pass, so they are read here. */
export function command<const Fs extends Flags>(spec: CommandSpec<Fs>): CliCommand {
  const help = async (): Promise<string> => {
    const usage = await renderUsage(describe(spec), defineCommand({ meta: { name: "agency" } }));
    const shown = process.stdout.isTTY ? usage : Bun.stripANSI(usage);
    return `${shown.replace(/ +$/gm, "").trimEnd()}\n\nEXAMPLES\n\n${spec.examples.map((line) => `  ${line}\n`).join("")}`;
  };
  return {
    help,
    async run(argv) {
      const { operands, flags } = parseArguments(argv, { ...spec.flags, help: HELP });
      if (flags.help) {
        await print(await help());
        return EXIT.ok;
      }
      checkOperands(spec, operands);
      process.on("exit", failIfCutShort);
      try {
        return await spec.run({ operands, flags: flags as FlagValues<Fs> });
      } finally {
        process.off("exit", failIfCutShort);
      }
    },
  };
}

/** Writes to stdout, waiting for a slow reader. */
export async function print(text: string | Iterable<string> | AsyncIterable<string>): Promise<void> {
  for await (const chunk of typeof text === "string" ? [text] : text) {
    await new Promise((resolve) => process.stdout.write(chunk, resolve));
  }
}

const HELP: Flag = { type: "boolean", alias: "h", description: "Show this help" };

/** Only a command that has returned may say that all passed, or that the agent failed. */
function failIfCutShort(code: number): void {
  if (code !== EXIT.ok && code !== EXIT.failed) return;
  writeSync(process.stderr.fd, "error cut short by process.exit(). A plugin must return or throw instead\n");
  process.exitCode = EXIT.infrastructure;
}

function describe({ name, description, operands, flags }: CommandSpec<Flags>): CommandDef {
  const args: ArgsDef = {};
  if (operands) {
    args[operands.name] = { type: "positional", description: operands.description, required: !!operands.min };
  }
  for (const [flag, { type, description, alias, hint, choices }] of Object.entries(flags)) {
    args[flag] =
      type === "boolean"
        ? { type, description, alias }
        : { type: "string", description, alias, valueHint: hint ?? choices?.join("|") };
  }
  return defineCommand({ meta: { name, description }, args });
}

function parseArguments(
  argv: readonly string[],
  flags: Flags,
): { operands: string[]; flags: FlagValues<Flags> } {
  const operands: string[] = [];
  const values: Record<string, boolean | string | string[]> = {};
  const words = [...argv];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === "--") operands.push(...words.splice(0));
    else if (!/^-./.test(word)) operands.push(word);
    else {
      const [, typed = word, attached] =
        /^(--[^=]+)(?:=(.*))?$/s.exec(word) ?? /^(-.)=?(.+)?$/s.exec(word) ?? [];
      const [name, flag] = findFlag(typed, flags);
      if (flag.type === "boolean") {
        if (attached !== undefined) throw new UsageError(`--${name} takes no value`);
        values[name] = true;
        continue;
      }
      const value = attached ?? (words[0]?.startsWith("--") ? undefined : words.shift());
      if (!value) throw new UsageError(`--${name} needs a value: ${flag.description}`);
      const items = flag.type === "list" ? value.split(",").map((item) => item.trim()) : [value];
      const wrong = items.find((item) => flag.choices && !flag.choices.includes(item));
      if (wrong !== undefined) throw new UsageError(unknownName(`--${name}`, wrong, flag.choices ?? []));
      values[name] =
        flag.type === "string" ? value : [...((values[name] as string[]) ?? []), ...items.filter(Boolean)];
    }
  }
  return { operands, flags: values as FlagValues<Flags> };
}

function findFlag(typed: string, flags: Flags): [string, Flag] {
  const found = Object.entries(flags).find(
    ([name, { alias }]) => typed === `--${name}` || typed === `-${alias}`,
  );
  if (found) return found;
  throw new UsageError(
    unknownName(
      "flag",
      typed,
      Object.keys(flags).map((name) => `--${name}`),
    ),
  );
}

function checkOperands({ name, operands: expected }: CommandSpec<Flags>, operands: string[]): void {
  const max = expected ? (expected.max ?? Number.POSITIVE_INFINITY) : 0;
  if (operands.length > max)
    throw new UsageError(`unexpected argument "${operands[max]}". See: agency ${name} --help`);
  if (expected && operands.length < (expected.min ?? 0)) {
    throw new UsageError(`missing ${expected.name}: ${expected.description}. See: agency ${name} --help`);
  }
}
