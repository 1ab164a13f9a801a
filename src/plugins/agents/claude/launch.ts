import type { AgentLaunch, Equipment, LaunchContext } from "agency";
import { commandHook, equipmentFiles, jsonFile, mcpServers } from "../equipment-files.ts";

const MCP_FILE = ".claude/mcp.json";

export function launchClaude(context: LaunchContext): AgentLaunch {
  const { installation, equipment, model, session, maxTurns, inside, rehearsal } = context;
  return {
    argv: [
      installation.executable,
      ...["--print", "--output-format", "stream-json", "--verbose", "--dangerously-skip-permissions"],
      ...(equipment.asShipped ? [] : equalTerms(equipment)),
      ...(equipment.mcp.length ? ["--mcp-config", `${inside.home}/${MCP_FILE}`, "--strict-mcp-config"] : []),
      ...(model ? ["--model", model] : []),
      ...(maxTurns ? ["--max-turns", String(maxTurns)] : []),
      ...(session ? ["--resume", session] : []),
    ],
    stdin: context.prompt,
    env: {
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      // About eight seconds. Its own ten take three minutes, which the run spends better by slowing down.
      CLAUDE_CODE_MAX_RETRIES: context.env.CLAUDE_CODE_MAX_RETRIES ?? "4",
      ...(!equipment.asShipped && { CLAUDE_CODE_DISABLE_BUNDLED_SKILLS: "1" }),
      ...(rehearsal && { ANTHROPIC_BASE_URL: rehearsal.url, ANTHROPIC_API_KEY: rehearsal.key }),
    },
    homeFiles: homeFiles(equipment),
  };
}

/** Some of Claude's tools and skills name tmux. An allow-list also keeps out those of its next release. */
function equalTerms({ skills }: Equipment): string[] {
  const tools = "Bash,Read,Edit,Write";
  return skills.length ? ["--tools", `${tools},Skill`] : ["--tools", tools, "--disable-slash-commands"];
}

function homeFiles(equipment: Equipment): Record<string, string> {
  const files = equipmentFiles(equipment, { instructions: ".claude/CLAUDE.md", skills: ".claude/skills" });
  const { endOfTurn } = equipment.hooks;
  if (endOfTurn) files[".claude/settings.json"] = jsonFile({ hooks: { Stop: commandHook(endOfTurn) } });
  if (equipment.mcp.length) files[MCP_FILE] = jsonFile({ mcpServers: mcpServers(equipment) });
  return files;
}
