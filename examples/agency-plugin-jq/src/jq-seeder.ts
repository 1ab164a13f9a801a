import { type CommandCall, defineSeeder, v } from "agency";
import type { JqResult } from "jq-wasm";

export interface JqRequest {
  input: string;
  filter: string;
  flags: string[];
}

const VALUES_OF_FLAG: Record<string, number> = { "--arg": 2, "--argjson": 2, "--indent": 1 };
const READS_NOTHING = /^(?:--null-input|--help|--version|-[a-zA-Z]*[nhV][a-zA-Z]*)$/;
const MOST_INPUT = 16 * 2 ** 20;

export const jqSeeder = defineSeeder({
  name: "jq",
  description: "Adds a jq that runs outside the sandbox, where its calls are recorded",
  options: v.strictObject({
    data: v.pipe(v.string(), v.description("A text by which the task's data is known in jq's input")),
  }),
  seed({ options, addCommand, emit }) {
    addCommand({
      name: "jq",
      async run(call) {
        const { flags, words } = splitArguments(call.args);
        const [filter = ".", ...files] = words;
        const input = await readInput(call, files, flags);
        if (input === undefined) return 2;
        const { stdout, stderr, exitCode } = await runJq({ input, filter, flags }, call.signal);
        await emit("jq", { filter, exitCode, hadData: input.includes(options.data) });
        if (stdout) call.stdout(`${stdout}\n`);
        if (stderr) call.stderr(`${stderr}\n`);
        return exitCode;
      },
    });
  },
});

function splitArguments(args: readonly string[]): { flags: string[]; words: string[] } {
  const rest = [...args];
  const flags: string[] = [];
  const words: string[] = [];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (/^--?[a-zA-Z]/.test(word)) flags.push(word, ...rest.splice(0, VALUES_OF_FLAG[word] ?? 0));
    else words.push(word);
  }
  return { flags, words };
}

async function readInput(call: CommandCall, files: string[], flags: string[]): Promise<string | undefined> {
  const texts = await Promise.all(files.map((file) => call.readFile(file)));
  const missing = files[texts.indexOf(null)];
  if (missing !== undefined) return void call.stderr(`jq: error: Could not open ${missing}\n`);
  if (files.length > 0 || flags.some((flag) => READS_NOTHING.test(flag))) return texts.join("\n");

  const decoder = new TextDecoder();
  let input = "";
  for await (const chunk of call.stdin()) {
    input += decoder.decode(chunk, { stream: true });
    if (input.length > MOST_INPUT) return void call.stderr("jq: error: input too large\n");
  }
  return input;
}

/** On a thread of its own, since a filter may never end and the harness serves other rollouts too. */
function runJq(request: JqRequest, signal: AbortSignal): Promise<JqResult> {
  const worker = new Worker(Bun.fileURLToPath(new URL("jq-worker.ts", import.meta.url)));
  return new Promise<JqResult>((resolve, reject) => {
    const interrupted = (): void => resolve({ stdout: "", stderr: "", exitCode: 130 });
    if (signal.aborted) interrupted();
    signal.addEventListener("abort", interrupted);
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.postMessage(request);
  }).finally(() => worker.terminate());
}
