import { serverEvents } from "../../src/plugins/agents/server-events.ts";

export const CLIS = ["claude", "codex", "gemini"] as const;
export type Cli = (typeof CLIS)[number];

export const API_KEY = "sk-test-4fQ9zLw27XbVn1KdT8sHc5Re";

/** One answer of the model. `script` is Codex's way to call tools from JavaScript. */
export type Answer =
  | { say: string }
  | { shell: string }
  | { tool: string; input: object }
  | { script: string }
  | { status: number; body?: object; headers?: Record<string, string> }
  | "hang";

/**
 * The three vendors' APIs on loopback, reached as a real one is: by a key and a base URL. Each CLI gets
 * its answers in order, and then the last again. An answer costs 100 tokens in, 40 of them cached, and 20 out.
 */
export function modelApi(answersFor: (cli: Cli) => Answer[]) {
  const requests: Record<Cli, string[]> = { claude: [], codex: [], gemini: [] };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const { pathname } = new URL(request.url);
      const cli = CLIS.find((name) => pathname.endsWith(VENDORS[name].path));
      if (!cli) return new Response(null, { status: 404 });
      const keyed = [...request.headers.values()].some((value) => value.includes(API_KEY));
      const count = requests[cli].push(await request.text());
      const answers = keyed ? answersFor(cli) : [{ status: 401 }];
      const answer = answers[count - 1] ?? answers.at(-1);
      if (answer === "hang") return new Promise(() => {});
      if (!("status" in answer)) return serverEvents(VENDORS[cli].events(answer, `id_${count}`));
      const { status, body = { error: { code: status, message: `mock ${status}` } }, headers } = answer;
      return Response.json(body, { status, headers });
    },
  });
  const url = server.url.origin;
  const env = {
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: url,
    OPENAI_API_KEY: API_KEY,
    OPENAI_BASE_URL: `${url}/v1`,
    GEMINI_API_KEY: API_KEY,
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_MODEL: "gemini-2.5-pro",
  };
  return { env, requests, [Symbol.dispose]: () => void server.stop(true) };
}

const VENDORS = {
  claude: {
    path: "/v1/messages",
    events({ say, shell, tool = "Bash", input = { command: shell } }, id) {
      const usage = { input_tokens: 60, cache_read_input_tokens: 40, output_tokens: 20 };
      const [block, delta] = say
        ? [
            { type: "text", text: "" },
            { type: "text_delta", text: say },
          ]
        : [
            { type: "tool_use", id, name: tool, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(input) },
          ];
      const message = {
        id,
        type: "message",
        role: "assistant",
        model: "claude-opus-5-6",
        content: [],
        usage,
      };
      return [
        { type: "message_start", message },
        { type: "content_block_start", index: 0, content_block: block },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: say ? "end_turn" : "tool_use" }, usage },
        { type: "message_stop" },
      ];
    },
  },
  codex: {
    path: "/v1/responses",
    events({ say, shell, script, tool = "exec_command", input = { cmd: shell } }, id) {
      const item = say
        ? { type: "message", role: "assistant", content: [{ type: "output_text", text: say }] }
        : script
          ? { type: "custom_tool_call", call_id: id, name: "exec", input: script }
          : { type: "function_call", call_id: id, name: tool, arguments: JSON.stringify(input) };
      const usage = {
        input_tokens: 100,
        input_tokens_details: { cached_tokens: 40 },
        output_tokens: 20,
        total_tokens: 120,
      };
      return [
        { type: "response.created", response: { id } },
        { type: "response.output_item.done", item },
        { type: "response.completed", response: { id, usage } },
      ];
    },
  },
  gemini: {
    path: ":streamGenerateContent",
    events({ say, shell, tool = "run_shell_command", input = { command: shell } }) {
      const parts = [say ? { text: say } : { functionCall: { name: tool, args: input } }];
      const usageMetadata = {
        promptTokenCount: 100,
        cachedContentTokenCount: 40,
        candidatesTokenCount: 15,
        thoughtsTokenCount: 5,
        totalTokenCount: 120,
      };
      return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }];
    },
  },
};
