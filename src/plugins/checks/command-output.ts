import { type CollectContext, type CommandResult, type Json, shellText, shellWords, v } from "agency";

/** The options of a check that may look at a command's output. */
interface CommandOptions {
  command?: string;
  outside?: boolean;
}

export const OUTSIDE_RULE = '"outside" needs a "command", with its quotes closed';

export const OutsideOption = v.optional(
  v.pipe(v.boolean(), v.description("The command is a seeder's, and is called from outside the sandbox")),
);

export function commandOption(description: string): v.OptionalSchema<v.GenericSchema<string>, undefined> {
  return v.optional(v.pipe(shellText(), v.regex(/\S/, "give a command"), v.description(description)));
}

export function keepsOutsideRule({ command = "", outside }: CommandOptions): boolean {
  return !outside || Boolean(shellWords(command)?.length);
}

export function requestOutput({ command, outside = false }: CommandOptions): Json {
  return command === undefined ? null : { command, outside };
}

export async function collectOutput({
  options: { command, outside },
  exec,
  call,
}: CollectContext<CommandOptions>): Promise<CommandResult | null> {
  if (command === undefined) return null;
  if (!outside) return exec(command);
  const [name = "", ...args] = shellWords(command) ?? [];
  return call(name, args);
}
