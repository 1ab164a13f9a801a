import { type Json, v, type Wire } from "agency";
import { fitting, lenient } from "../json-line.ts";
import { serverEvents } from "../server-events.ts";
import { hookReason, readExecResult, Texts } from "./stream.ts";

const Input = v.object({
  type: lenient(v.string()),
  role: lenient(v.string()),
  name: lenient(v.string()),
  content: lenient(Texts),
  output: lenient(Texts),
});
type Input = v.InferOutput<typeof Input>;

const Responses = v.object({ input: v.array(Input) });

/** The longest that Codex waits for a command before it asks the model again. */
const PATIENCE = { yield_time_ms: 30_000 };

/** OpenAI's Responses API. */
export const codexWire: Wire = {
  async respond(request, next) {
    const body =
      new URL(request.url).pathname === "/v1/responses" && fitting(Responses, await request.json());
    if (!body) return new Response(null, { status: 404 });

    const isMove = (item: Input): boolean => item.role === "assistant" || item.name === "exec_command";
    const since = body.input.slice(body.input.findLastIndex(isMove) + 1);
    const results = since.flatMap(({ output }) =>
      output === undefined ? [] : (readExecResult(output) ?? { output }),
    );
    const running = results.at(-1)?.session;
    if (running !== undefined) return call("write_stdin", { session_id: running, chars: "", ...PATIENCE });

    const heard = results.length ? results.map(({ output }) => output).join("") : lastWords(since);
    const move = await next(heard, body.input.filter(isMove).length);
    if (move.type === "shell") return call("exec_command", { cmd: move.command, ...PATIENCE });
    return reply({ type: "message", role: "assistant", content: [{ type: "output_text", text: move.text }] });
  },
};

function lastWords(items: readonly Input[]): string {
  const words = items.findLast(({ role }) => role === "user")?.content ?? "";
  return hookReason(words) ?? words;
}

function call(name: string, input: Json): Response {
  const id = `call_${crypto.randomUUID()}`;
  return reply({ type: "function_call", call_id: id, name, arguments: JSON.stringify(input) });
}

/** A response of one item. */
function reply(item: Json): Response {
  const id = `resp_${crypto.randomUUID()}`;
  const usage = { input_tokens: 0, output_tokens: 0, total_tokens: 0 };
  return serverEvents([
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage } },
  ]);
}
