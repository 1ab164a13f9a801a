/** The public API. Plugins, the built-in ones too, import it as "agency". */

export * as v from "valibot";
export { builtinFiles } from "./cases/builtin.ts";
export { patternText, shellText } from "./cases/option-types.ts";
export type { Random } from "./cases/random.ts";
export { readText } from "./cases/reading/decode.ts";
export { parseData } from "./cases/reading/read-data.ts";
export { readResult } from "./grade/result-line.ts";
export { connectModel } from "./models/connect.ts";
export * from "./plugins/contracts/agent.ts";
export * from "./plugins/contracts/check.ts";
export * from "./plugins/contracts/options.ts";
export * from "./plugins/contracts/plugin.ts";
export * from "./plugins/contracts/script.ts";
export * from "./plugins/contracts/seeder.ts";
export * from "./plugins/contracts/tools.ts";
export * from "./plugins/contracts/wire.ts";
export type { Json } from "./record/json.ts";
export * from "./record/launch.ts";
export type { RecordedEvent } from "./record/record.ts";
export * from "./record/transcript.ts";
export { playSolution } from "./rehearsal/play.ts";
export { namedCommand } from "./rehearsal/scene.ts";
export { readUntrusted } from "./sandbox/untrusted.ts";
export { HeadTail, headAndTail } from "./text/head-tail.ts";
export { shellQuote } from "./text/shell-quote.ts";
export { editDistance, unknownName } from "./text/suggest.ts";
export { codeOf, messageOf, UsageError } from "./usage-error.ts";
