import {
  type AgentEvent,
  type Exit,
  headAndTail,
  type ParseContext,
  readUntrusted,
  type StreamParser,
  UNKNOWN_USAGE,
  v,
} from "agency";
import { endWith, NO_ANSWER } from "../api-fault.ts";
import { fitting, readJsonLine } from "../json-line.ts";
import { addTokens } from "../token-usage.ts";
import { EXIT_AUTHENTICATION, faultOfExit, faultOfRetry } from "./fault.ts";
import { SKILLS_FOLDER } from "./launch.ts";
import { readSessionLog } from "./session-log.ts";
import { type EventOf, GeminiEvent } from "./stream.ts";

const ShellInput = v.object({ command: v.string() });
const SkillInput = v.object({ name: v.string() });
const OUT_OF_TURNS: AgentEvent = { type: "end", ending: { kind: "limit", limit: "turns" } };
/** Gemini sends a message in pieces of any number. Past this many characters they are passed on. */
const LONGEST_MESSAGE = 1_000_000;

export class GeminiParser implements StreamParser {
  readonly #context: ParseContext;
  /** The skills being activated, by call. */
  readonly #skills = new Map<string, string>();
  #session: string | undefined;
  #text = "";
  #result: EventOf<"result"> | undefined;
  #lastError: string | undefined;
  #stopped = false;
  #reachedApi = false;

  constructor(context: ParseContext) {
    this.#context = context;
  }

  *stdout(line: string): Iterable<AgentEvent> {
    const event = readJsonLine(GeminiEvent, line);
    if (!event || (event.type === "message" && event.role !== "assistant")) return;
    if (event.type !== "init") this.#reachedApi = true;
    if (event.type === "message") this.#text += event.content;
    if (event.type !== "message" || this.#text.length > LONGEST_MESSAGE) yield* this.#flush();
    switch (event.type) {
      case "init":
        this.#session = event.session_id;
        yield { type: "session", id: event.session_id, model: event.model };
        break;
      case "tool_use":
        yield this.#call(event);
        break;
      case "tool_result":
        yield* this.#toolResult(event);
        break;
      case "error":
        yield* this.#notice(event);
        break;
      case "result":
        this.#result = event;
    }
  }

  *stderr(line: string): Iterable<AgentEvent> {
    const fault = faultOfRetry(line);
    if (!fault) return;
    this.#reachedApi = true;
    yield* this.#flush();
    yield { type: "retrying", fault };
  }

  // The ending waits until now because the exit code is the only place that holds an HTTP status.
  *close({ code, stderr }: Exit): Iterable<AgentEvent> {
    yield* this.#flush();
    yield* this.#totals();
    const result = this.#result;
    if (this.#stopped || result?.error?.type === "FatalTurnLimitedError") yield OUT_OF_TURNS;
    else if (result?.status === "success") yield { type: "end", ending: { kind: "finished" } };
    else if (result)
      yield endWith(faultOfExit(code, result.error?.message ?? this.#lastError ?? result.status));
    else if (code === null) yield* this.#reachedApi ? [] : [NO_ANSWER];
    // A refused login gives no result. Any other code without one may be a signal's, and is a crash.
    else if (code === EXIT_AUTHENTICATION) yield endWith(faultOfExit(code, headAndTail(stderr.trim(), 600)));
  }

  *#flush(): Iterable<AgentEvent> {
    const text = this.#text;
    this.#text = "";
    if (text.trim()) yield { type: "message", text };
  }

  #call({ tool_id: id, tool_name: name, parameters: input }: EventOf<"tool_use">): AgentEvent {
    const skill = name === "activate_skill" ? fitting(SkillInput, input)?.name : undefined;
    if (skill) this.#skills.set(id, skill);
    const command = name === "run_shell_command" ? fitting(ShellInput, input)?.command : undefined;
    return { type: "tool-call", id, name, input, command };
  }

  *#toolResult({ tool_id: id, status, output, error }: EventOf<"tool_result">): Iterable<AgentEvent> {
    const outcome = status === "success" ? "ok" : error?.type === "policy_violation" ? "refused" : "failed";
    yield { type: "tool-result", id, status: outcome, output: output ?? error?.message ?? "" };
    const skill = this.#skills.get(id);
    if (!skill || outcome !== "ok") return;
    // The model gets the skill's body, which the stream leaves out.
    const file = readUntrusted(this.#context.home, `${SKILLS_FOLDER}/${skill}/SKILL.md`);
    if ("text" in file) yield { type: "context", text: file.text };
  }

  *#notice({ severity, message }: EventOf<"error">): Iterable<AgentEvent> {
    const [, reason] = /^Agent execution blocked: (.*)/s.exec(message) ?? [];
    if (reason) yield { type: "context", text: reason };
    // Gemini goes on to report success after either.
    else if (/^(Loop detected|Maximum session turns)/.test(message)) this.#stopped = true;
    else if (severity === "error") this.#lastError = message;
  }

  *#totals(): Iterable<AgentEvent> {
    const { home, earlier } = this.#context;
    const log = this.#session ? readSessionLog(home, this.#session) : { tokens: [] };
    if (log.model) yield { type: "session", model: log.model };
    const stats = this.#result?.stats;
    if (stats) {
      // Thinking is billed as output, but counted only in the total.
      const output = Math.max(stats.output_tokens, (stats.total_tokens ?? 0) - stats.input_tokens);
      const tokens = { input: stats.input_tokens, cached: stats.cached, output };
      yield { type: "usage", usage: addTokens(earlier, [tokens]) };
    } else if (log.tokens.length) {
      yield { type: "usage", usage: addTokens(UNKNOWN_USAGE, log.tokens) };
    }
  }
}
