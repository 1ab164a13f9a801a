import { defineSeeder, shellText, v } from "agency";
import { Files, ProgramName } from "./options.ts";

export const programSeeder = defineSeeder({
  name: "program",
  description: "Adds a bash script as a command that only a terminal can drive",
  options: v.strictObject({
    name: ProgramName,
    script: v.pipe(shellText(), v.description("Bash, run where the agent cannot read it")),
    files: v.optional(v.pipe(Files, v.description("The fixture: files in the script's working folder"))),
    requires: v.optional(
      v.pipe(v.array(v.string()), v.description("Programs that the script runs, which the host must have")),
      [],
    ),
  }),
  preview: ({ name, requires }) => ({ programs: [name], requires: ["python3", "bash", ...requires] }),
  seed({ options: { name, script, files, requires }, addProgram }) {
    addProgram({ name, argv: ["bash", "-c", script, name], files, requires });
  },
});
