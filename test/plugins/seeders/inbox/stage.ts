import * as v from "valibot";
import { readLog } from "../../../../src/plugins/seeders/inbox/log.ts";
import { inboxSeeder } from "../../../../src/plugins/seeders/inbox/seeder.ts";

export const SCOPE = ["--project", "harbor", "--agent", "elm"];

/** Seeds a rollout with no sandbox, and calls its `termchart` as the agent or a check would. */
export async function stage(options = {}, logged: string[] = []) {
  const ending = new AbortController();
  const cleanUp = new AsyncDisposableStack();
  const [events, listeners, commands] = [[], [], []];
  const emit = async (type, data = null) => {
    events.push({ type, data, at: events.length });
    for (const [heard, listener] of listeners) if (heard === type) await listener();
  };
  await inboxSeeder.seed({
    options: v.parse(inboxSeeder.options, { project: "harbor", agent: "elm", notes: [], ...options }),
    signal: ending.signal,
    emit,
    on: (type, listener) => listeners.push([type, listener]),
    addCommand: (command) => commands.push(command),
    addSecret() {},
    defer: (step) => cleanUp.defer(step),
    log: (line) => logged.push(line),
  });
  async function termchart(
    args: string[],
    { stdin = "", files = {}, caller = "agent", signal = ending.signal } = {},
  ) {
    const printed = { stdout: "", stderr: "" };
    const code = await commands[0].run({
      args,
      caller,
      signal,
      async *stdin() {
        yield Buffer.from(stdin);
        if (stdin === "never closed") await new Promise(() => {});
      },
      readFile: async (path) => (Object.hasOwn(files, path) ? files[path] : null),
      stdout: (text) => (printed.stdout += text),
      stderr: (text) => (printed.stderr += text),
    });
    return { code, ...printed };
  }
  return {
    termchart,
    push: (content = "a form") => termchart(["push", ...SCOPE, "--content", content]),
    emit,
    events,
    logged,
    calls: () => readLog(events).calls,
    [Symbol.asyncDispose]() {
      ending.abort();
      return cleanUp.disposeAsync();
    },
  };
}
