import { v } from "agency";
import { readHomeLog } from "../home-log.ts";
import { lenient, readJsonLine } from "../json-line.ts";
import type { Tokens } from "../token-usage.ts";

const count = v.nullish(v.number(), 0);
const Reply = v.object({
  id: v.string(),
  type: v.literal("gemini"),
  model: lenient(v.string()),
  tokens: lenient(v.object({ input: count, output: count, cached: count, thoughts: count })),
});

/** What the log in Gemini's home knows of a whole conversation: the model that `auto` chose, and the tokens. */
export function readSessionLog(home: string, session: string): { model?: string; tokens: Tokens[] } {
  const lines = readHomeLog(home, ".gemini/tmp/*/chats/session-*.jsonl", session.slice(0, 8));
  // A reply is written again each time it grows.
  const byId = new Map(lines.flatMap((line) => readJsonLine(Reply, line) ?? []).map((it) => [it.id, it]));
  const replies = [...byId.values()];
  return {
    model: replies.findLast((reply) => reply.model)?.model,
    tokens: replies.flatMap(({ tokens }) =>
      tokens ? { ...tokens, output: tokens.output + tokens.thoughts } : [],
    ),
  };
}
