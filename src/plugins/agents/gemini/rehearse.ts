import { type Json, v, type Wire } from "agency";
import { fitting, lenient } from "../json-line.ts";
import { serverEvents } from "../server-events.ts";
import { readToolResult } from "./stream.ts";

const text = lenient(v.string());
const Part = v.object({
  text,
  functionResponse: lenient(v.object({ response: v.object({ output: text, error: text }) })),
});
const Contents = v.object({ contents: v.array(v.object({ role: v.string(), parts: v.array(Part) })) });
type Contents = v.InferOutput<typeof Contents>;

/** One answer for every side request: which model to choose, and who speaks next. */
const ASIDE = { complexity_reasoning: "", complexity_score: 100, reasoning: "", next_speaker: "user" };

/** Google's Gemini API. */
export const geminiWire: Wire = {
  async respond(request, next) {
    const method = new URL(request.url).pathname.split(":").at(-1);
    if (method === "countTokens") return Response.json({ totalTokens: 0 });
    if (method === "generateContent") return Response.json(candidate({ text: JSON.stringify(ASIDE) }));
    const body = method === "streamGenerateContent" && fitting(Contents, await request.json());
    if (!body) return new Response(null, { status: 404 });

    const move = await next(lastHeard(body), body.contents.length);
    if (move.type === "say") return reply({ text: move.text });
    return reply({ functionCall: { name: "run_shell_command", args: { command: move.command } } });
  },
};

function lastHeard({ contents }: Contents): string {
  const parts = contents.at(-1)?.parts ?? [];
  const result = parts.find((part) => part.functionResponse)?.functionResponse?.response;
  if (!result) return parts.findLast((part) => part.text)?.text ?? "";
  return readToolResult(result.output ?? result.error ?? "").output;
}

/** A streamed response of one part. */
function reply(part: Json): Response {
  return serverEvents([candidate(part)]);
}

function candidate(part: Json): Record<string, Json> {
  return {
    candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 0, candidatesTokenCount: 0, totalTokenCount: 0 },
  };
}
