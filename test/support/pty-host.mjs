// node-pty works only under Node, so pty.ts starts this and speaks JSON lines with it.
import { createInterface } from "node:readline";
import { spawn } from "node-pty";

const [[file, ...args], options] = JSON.parse(process.argv[2]);
const tell = (message, then) => process.stdout.write(`${JSON.stringify(message)}\n`, then);
const pty = spawn(file, args, { name: "xterm-256color", ...options });
pty.onData((output) => tell({ output }));
pty.onExit(({ exitCode, signal }) => tell({ code: signal ? 128 + signal : exitCode }, () => process.exit()));

for await (const line of createInterface({ input: process.stdin })) {
  const { keys, size, signal } = JSON.parse(line);
  if (keys) pty.write(keys);
  if (size) pty.resize(...size);
  if (signal) pty.kill(signal);
}
pty.kill("SIGKILL");
