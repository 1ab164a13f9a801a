import { v } from "agency";
import { readHomeLog } from "../home-log.ts";
import { knownItems, readJsonLine } from "../json-line.ts";

const Loaded = v.object({
  attachment: v.object({
    type: v.literal("deferred_tools_record"),
    entries: knownItems(v.object({ name: v.string(), description: v.string() })),
  }),
});

const Cost = v.object({
  type: v.literal("cost-state"),
  totalCostUSD: v.pipe(v.number(), v.finite(), v.minValue(0)),
});

/** The descriptions that ToolSearch put before the model, by tool. The stream has only their names. */
export function loadedTools(home: string, session: string): Map<string, string> {
  const entries = linesWith("deferred_tools_record", home, session).flatMap(
    (line) => readJsonLine(Loaded, line)?.attachment.entries ?? [],
  );
  return new Map(entries.map(({ name, description }) => [name, description]));
}

/** On SIGTERM Claude prints no result, but it does write down what the conversation has cost. */
export function loggedCost(home: string, session: string): number | undefined {
  return readJsonLine(Cost, linesWith("cost-state", home, session).at(-1) ?? "")?.totalCostUSD;
}

function linesWith(type: string, home: string, session: string): string[] {
  const lines = readHomeLog(home, ".claude/projects/*/*.jsonl", session);
  return lines.filter((line) => line.includes(`"type":"${type}"`));
}
