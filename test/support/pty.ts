import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { Terminal } from "@xterm/headless";
import { cleanEnv, until } from "./agency.ts";
import { scratch } from "./scratch.ts";

/**
 * Runs a command on a node-pty terminal, which shares no code with the product's own.
 *
 * @example
 * await using pty = openPty([...AGENCY, "watch", dir]);
 * await pty.waitFor("in flight");
 * pty.type("q");
 * expect(await pty.exited).toBe(0);
 */
export function openPty(argv: string[], { columns = 100, rows = 30, cwd = scratch(), env = {} } = {}) {
  const options = { cols: columns, rows, cwd, env: cleanEnv(env) };
  const host = Bun.spawn(["node", join(import.meta.dir, "pty-host.mjs"), JSON.stringify([argv, options])], {
    stdin: "pipe",
    stdout: "pipe",
  });
  const terminal = new Terminal({ cols: columns, rows, allowProposedApi: true });
  let output = "";
  let ended = false;

  const exited = (async () => {
    let code: number | undefined;
    for await (const line of createInterface({ input: Readable.from(host.stdout) })) {
      const message = JSON.parse(line);
      output += message.output ?? "";
      code ??= message.code;
      await new Promise((resolve) => terminal.write(message.output ?? "", resolve));
    }
    ended = true;
    return code;
  })();

  const send = (message) => {
    host.stdin.write(`${JSON.stringify(message)}\n`);
    host.stdin.flush();
  };
  const screen = () => {
    const { active } = terminal.buffer;
    const row = (_, index) => active.getLine(active.baseY + index).translateToString(true);
    return Array.from({ length: terminal.rows }, row).join("\n");
  };
  return {
    /** The exit code, once all output is on the screen. */
    exited,
    terminal,
    screen,
    /** Every byte so far, escape sequences among them. */
    output: () => output,
    type: (keys: string) => send({ keys }),
    kill: (signal: string) => send({ signal }),
    resize(...size: [columns: number, rows: number]) {
      terminal.resize(...size);
      send({ size });
    },
    /** Gives the screen once it shows this. Throws if the command ends first. */
    waitFor: (wanted: string | RegExp) =>
      until(() => {
        const text = screen();
        if (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text)) return text;
        if (ended) throw new Error(`the command ended without showing ${wanted}:\n${text}`);
      }),
    async [Symbol.asyncDispose]() {
      if (!ended) await host.stdin.end();
      await exited;
    },
  };
}
