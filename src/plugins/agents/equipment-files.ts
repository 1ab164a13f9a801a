import type { Equipment, Json } from "agency";

/** The instructions and skills as files, which all three CLIs read alike from different places. */
export function equipmentFiles(
  { instructions, skills }: Equipment,
  places: { instructions: string; skills: string },
): Record<string, string> {
  const files = instructions ? { [places.instructions]: instructions } : {};
  for (const { name, description, body } of skills) {
    // A JSON string is a YAML string too.
    const header = `name: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}`;
    files[`${places.skills}/${name}/SKILL.md`] = `---\n${header}\n---\n\n${body}\n`;
  }
  return files;
}

export function mcpServers({ mcp }: Equipment, extra: Readonly<Record<string, Json>> = {}): Json {
  return Object.fromEntries(mcp.map(({ name, command, args }) => [name, { command, args, ...extra }]));
}

export function commandHook(command: string): Json {
  return [{ hooks: [{ type: "command", command }] }];
}

export function jsonFile(value: Json): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
