import { claude } from "./agents/claude/agent.ts";
import { codex } from "./agents/codex/agent.ts";
import { exec } from "./agents/exec.ts";
import { gemini } from "./agents/gemini/agent.ts";
import { fabricator } from "./agents/reference/fabricator.ts";
import { literal } from "./agents/reference/literal.ts";
import { noop } from "./agents/reference/noop.ts";
import { oracle } from "./agents/reference/oracle.ts";
import { quitter } from "./agents/reference/quitter.ts";
import { answerCheck } from "./checks/answer.ts";
import { commandCheck } from "./checks/command.ts";
import { fileCheck } from "./checks/file.ts";
import { grepCheck } from "./checks/grep.ts";
import { inboxCheck } from "./checks/inbox/check.ts";
import { judgeCheck } from "./checks/judge/check.ts";
import { processCheck } from "./checks/process.ts";
import { definePlugin } from "./contracts/plugin.ts";
import { debuggerSeeder } from "./seeders/debugger.ts";
import { filesSeeder } from "./seeders/files.ts";
import { inboxSeeder } from "./seeders/inbox/seeder.ts";
import { installerSeeder } from "./seeders/installer.ts";
import { lessSeeder } from "./seeders/less.ts";
import { programSeeder } from "./seeders/program.ts";
import { tuiSeeder } from "./seeders/tui/seeder.ts";
import { vimSeeder } from "./seeders/vim.ts";

/** The one place where the core names a plugin. */
export const builtin = definePlugin({
  name: "built-in",
  agents: [claude, gemini, codex, exec, oracle, noop, quitter, fabricator, literal],
  seeders: [
    filesSeeder,
    programSeeder,
    vimSeeder,
    installerSeeder,
    debuggerSeeder,
    lessSeeder,
    tuiSeeder,
    inboxSeeder,
  ],
  checks: [grepCheck, fileCheck, processCheck, answerCheck, commandCheck, inboxCheck, judgeCheck],
});
