import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { type HostContext, messageOf, UsageError } from "agency";
import { shellWords } from "./shell-words.ts";

type Env = HostContext["env"];

/** Version managers that stand in for a program, by their file's name, and the command that knows its place. */
const MANAGERS: Readonly<Record<string, string>> = {
  mise: "mise",
  "volta-shim": "volta",
  asdf: "asdf",
  nodenv: "nodenv",
};

const PROBE_TIMEOUT_MS = 60_000;

/**
 * The file that runs in the end, past links, a version manager's shims and wrappers that only
 * `exec` it. Those look for things under the user's home, which the sandbox does not show.
 */
export async function followCommand(path: string, name: string, env: Env, depth = 0): Promise<string> {
  if (depth > 8) throw new UsageError(`${path} leads back to itself. Put the real ${name} first on PATH`);
  const real = realpathSync(path);
  const next = (await askManager(real, name, env)) ?? (await handedOver(path, env));
  return next ? followCommand(next, name, env, depth + 1) : real;
}

/** The program that a script's `#!` line names, past `env`. */
export async function interpreterOf(file: string): Promise<string | undefined> {
  const [, line] = /^#!(.*)/.exec(await Bun.file(file).slice(0, 256).text()) ?? [];
  return shellWords(line ?? "").find((word) => basename(word) !== "env" && !/^-|=/.test(word));
}

/** The file that a shell script passes its arguments on to, and whether it hands over to it and adds none. */
export async function traceScript(
  script: string,
  env: Env,
): Promise<{ file: string; execs: boolean } | undefined> {
  const shell = basename((await interpreterOf(script)) ?? "");
  if (!["sh", "bash", "dash"].includes(shell)) return undefined;
  const bash = Bun.which("bash", { PATH: env.PATH }) ?? "/bin/bash";
  const { stderr } = await probe([bash, "-x", script, "--version"], { ...env, PS4: "+ " });
  const calls = [...stderr.matchAll(/^\++ (.* --version)$/gm)].map(([, line = ""]) => shellWords(line));
  const words = calls.at(-1) ?? [];
  const command = words.slice(words[0] === "exec" ? 1 : 0, -1);
  const [first = "", second] = command;
  const program = Bun.which(first, { PATH: env.PATH });
  if (!program) return undefined;
  const runsScript =
    basename(program) === "node" && second !== undefined && (await Bun.file(second).exists());
  const plain = basename(program) in MANAGERS || command.length === (runsScript ? 2 : 1);
  return { file: runsScript ? second : program, execs: words[0] === "exec" && plain };
}

/** Runs a program on the host for a short answer. */
export async function probe(
  argv: readonly string[],
  env: Env,
): Promise<{ ok: boolean; stdout: string; stderr: string }> {
  try {
    const child = Bun.spawn([...argv], { env, stdin: "ignore", stderr: "pipe", timeout: PROBE_TIMEOUT_MS });
    const [code, stdout, stderr] = await Promise.all([
      child.exited,
      new Response(child.stdout).text(),
      new Response(child.stderr).text(),
    ]);
    return { ok: code === 0, stdout: stdout.trim(), stderr: stderr.trim() };
  } catch (error) {
    return { ok: false, stdout: "", stderr: messageOf(error) };
  }
}

async function handedOver(script: string, env: Env): Promise<string | undefined> {
  const call = await traceScript(script, env);
  return call?.execs ? call.file : undefined;
}

async function askManager(shim: string, name: string, env: Env): Promise<string | undefined> {
  const manager = MANAGERS[basename(shim)];
  if (!manager) return undefined;
  const command = shim.replace(/[^/]+$/, manager);
  const { ok, stdout, stderr } = await probe([command, "which", name], env);
  if (ok && (await Bun.file(stdout).exists())) return stdout;
  throw new UsageError(`${name} is a shim of ${manager}, but \`${manager} which ${name}\` fails: ${stderr}`);
}
