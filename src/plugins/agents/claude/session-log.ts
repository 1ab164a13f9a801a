import { v } from "agency";
import { readHomeLog } from "../home-log.ts";
import { knownItems, readJsonLine } from "../json-line.ts";

const Loaded = v.object({
  attachment: v.object({
    type: v.literal("deferred_tools_record"),
    entries: knownItems(v.object({ name: v.string(), description: v.string() })),
  }),
});

/** The descriptions that ToolSearch put before the model, by tool. The stream has only their names. */
export function loadedTools(home: string, session: string): Map<string, string> {
  const entries = readHomeLog(home, ".claude/projects/*/*.jsonl", session)
    .filter((line) => line.includes("deferred_tools_record"))
    .flatMap((line) => readJsonLine(Loaded, line)?.attachment.entries ?? []);
  return new Map(entries.map(({ name, description }) => [name, description]));
}
