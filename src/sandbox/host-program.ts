import { PLAIN_ENV } from "./layout.ts";

/** Runs one of the host's programs, out of reach of Ctrl-C and with none of the harness's environment. */
export async function runOnHost(argv: readonly string[]): Promise<{ code: number; stdout: string }> {
  const child = Bun.spawn([...argv], { cwd: "/", env: PLAIN_ENV, stderr: "ignore", detached: true });
  const [code, stdout] = await Promise.all([child.exited, new Response(child.stdout).text()]);
  return { code, stdout };
}
