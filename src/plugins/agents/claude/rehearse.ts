import { type Json, v, type Wire } from "agency";
import { fitting, lenient } from "../json-line.ts";
import { serverEvents } from "../server-events.ts";
import { Content, readBashResult } from "./stream.ts";

const Messages = v.object({
  model: v.string(),
  stream: lenient(v.boolean()),
  tools: lenient(v.array(v.object({ name: lenient(v.string()) }))),
  messages: v.array(v.object({ role: v.string(), content: Content })),
});
type Messages = v.InferOutput<typeof Messages>;

type Block = { type: "text"; text: string } | { type: "tool_use"; name: string; input: Json };

/** The longest that Claude lets a command run. */
const COMMAND_TIMEOUT_MS = 600_000;
const HOOK_FEEDBACK = /(?:^|\n)Stop hook feedback:\n(.*?)(?:\n<\/system-reminder>\s*)?$/s;
const NO_TOKENS = { input_tokens: 0, output_tokens: 0 };

/** Anthropic's Messages API. */
export const claudeWire: Wire = {
  async respond(request, next) {
    const { pathname } = new URL(request.url);
    if (pathname === "/v1/messages/count_tokens") return Response.json({ input_tokens: 0 });
    const body = pathname === "/v1/messages" && fitting(Messages, await request.json());
    if (!body) return new Response(null, { status: 404 });
    if (!body.tools?.some((tool) => tool.name === "Bash")) return reply(body, { type: "text", text: "ok" });

    const position = body.messages.filter(({ role }) => role === "assistant").length;
    const move = await next(lastHeard(body), position);
    if (move.type === "say") return reply(body, { type: "text", text: move.text });
    const input = { command: move.command, timeout: COMMAND_TIMEOUT_MS };
    return reply(body, { type: "tool_use", name: "Bash", input });
  },
};

function lastHeard({ messages }: Messages): string {
  const since = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const blocks = since.flatMap(({ role, content }) => (role === "user" ? content : []));
  const result = blocks.find((block) => block.type === "tool_result");
  if (result) return readBashResult(withoutReminders(result.content), result.is_error ?? false).output;
  const texts = blocks.map((block) => (block.type === "text" ? block.text : ""));
  return texts.map((text) => HOOK_FEEDBACK.exec(text)?.[1] ?? withoutReminders(text)).findLast(Boolean) ?? "";
}

function withoutReminders(text: string): string {
  return text.replace(/\s*<system-reminder>.*?<\/system-reminder>\s*/gs, "");
}

/** A message of one block, streamed if the request asks for that. */
function reply({ model, stream }: Pick<Messages, "model" | "stream">, block: Block): Response {
  const id = crypto.randomUUID().replaceAll("-", "");
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model, usage: NO_TOKENS };
  const whole = block.type === "text" ? block : { ...block, id: `toolu_${id}` };
  const stop = { stop_reason: block.type === "text" ? "end_turn" : "tool_use", stop_sequence: null };
  if (!stream) return Response.json({ ...message, ...stop, content: [whole] });
  const [empty, delta] =
    block.type === "text"
      ? [{ text: "" }, { type: "text_delta", text: block.text }]
      : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
  return serverEvents([
    { type: "message_start", message: { ...message, content: [] } },
    { type: "content_block_start", index: 0, content_block: { ...whole, ...empty } },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: stop, usage: NO_TOKENS },
    { type: "message_stop" },
  ]);
}
