import { addAbortListener } from "node:events";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { AgentEvent, LaunchContext } from "../../plugins/contracts/agent.ts";
import { guardSync } from "../../plugins/guard.ts";
import type { Ending, Fault } from "../../record/transcript.ts";
import { playSolution } from "../../rehearsal/play.ts";
import { sceneOf } from "../../rehearsal/scene.ts";
import type { SandboxProcess } from "../../sandbox/sandbox.ts";
import { headAndTail } from "../../text/head-tail.ts";
import { launchOf, type ReadyCli } from "../agents.ts";
import { checkEvent } from "./agent-event.ts";
import type { Speaker } from "./converse.ts";
import { readLines } from "./lines.ts";
import type { Stage } from "./stage.ts";

const LONGEST_STDERR = 64 * 1024;
const GRACE_MS = 2000;

/** Speaks through an agent's CLI, started anew for each turn in the same sandbox. */
export async function cliSpeaker(stage: Stage, agent: ReadyCli): Promise<Speaker> {
  const { sandbox, site, rollout } = stage;
  const rehearsal = await rehearse(stage, agent);
  let turn = 0;
  return (prompt) => {
    const { equipment } = rollout.instance;
    const context = {
      prompt,
      turn,
      session: stage.log.session,
      equipment,
      inside: sandbox.inside,
      rehearsal,
    };
    const launch = guardSync(`agent "${agent.label}"`, () => launchOf(agent, site.settings, context));
    // Later, the agent may have put links in these places.
    if (turn++ === 0) {
      addFiles(sandbox.home, launch.homeFiles);
      addFiles(sandbox.workspace, launch.workspaceFiles);
    }
    return runTurn(stage, agent, launch);
  };
}

async function rehearse(stage: Stage, { wire }: ReadyCli): Promise<LaunchContext["rehearsal"]> {
  if (!wire) return undefined;
  const { serveScript } = await import("../../rehearsal/model.ts");
  const model = serveScript(wire, playSolution(sceneOf(stage.rollout.instance)), stage.fail);
  stage.redactor.add(model.key);
  stage.defer(() => model[Symbol.asyncDispose]());
  return { url: model.url, key: model.key };
}

function addFiles(root: string, files: Readonly<Record<string, string>> = {}): void {
  for (const [name, text] of Object.entries(files)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, Bun.file(path).size > 0 ? `\n\n${text}` : text);
  }
}

async function runTurn(stage: Stage, agent: ReadyCli, launch: ReturnType<typeof launchOf>): Promise<Ending> {
  const label = `the parser of agent "${agent.label}"`;
  const parser = guardSync(label, () =>
    agent.plugin.parse({ earlier: stage.log.usage, home: stage.sandbox.home }),
  );
  const turn = new Turn(stage);
  const feed = (parse: (line: string) => Iterable<AgentEvent>) => (line: string) => {
    if (stage.spoilt) return;
    try {
      guardSync(label, () => turn.take(parse(line)));
    } catch (thrown) {
      stage.fail(thrown);
    }
  };

  const child = stage.sandbox.spawn({ argv: launch.argv, env: launch.env, stdin: launch.stdin });
  using _stopper = stopOnAbort(child, stage.acting);
  const onStdout = feed((line) => parser.stdout(line));
  const onStderr = feed((line) => parser.stderr?.(line) ?? []);
  const [code, stdout, stderr] = await Promise.all([
    child.exited,
    readLines(child.stdout, onStdout),
    readLines(child.stderr, onStderr),
  ]);

  const exit = { code: stage.acting.aborted ? null : code, stderr: headAndTail(stderr.text, LONGEST_STDERR) };
  stage.raw.stdout += stdout.text;
  stage.raw.stderr += exit.stderr;
  stage.log.truncated ||= stdout.truncated;
  await stage.call(label, async () => turn.take(await parser.close(exit)));
  return turn.ending(exit.code, exit.stderr);
}

/** Asks before it kills: a CLI that is asked can still say what it has spent. */
function stopOnAbort(child: SandboxProcess, signal: AbortSignal): Disposable {
  let timer: Timer | undefined;
  const listener = addAbortListener(signal, () => {
    child.terminate();
    timer = setTimeout(() => child.kill(), GRACE_MS);
  });
  return {
    [Symbol.dispose]() {
      listener[Symbol.dispose]();
      clearTimeout(timer);
    },
  };
}

/** Follows one turn's events to how it ended. */
class Turn {
  #ended: Ending | undefined;
  #retrying: Fault | undefined;

  constructor(readonly stage: Stage) {}

  take(events: Iterable<AgentEvent>): void {
    for (const event of events) {
      this.stage.log.add(checkEvent(event));
      if (event.type === "end") this.#ended = event.ending;
      if (event.type === "message" || event.type === "tool-call") this.#retrying = undefined;
      if (event.type === "retrying") this.#retrying = event.fault;
      if (this.#retrying?.kind === "refused") this.stage.stop({ kind: "fault", fault: this.#retrying });
    }
  }

  ending(code: number | null, stderr: string): Ending {
    const { stopped } = this.stage;
    if (stopped?.kind === "limit" && stopped.limit === "time") {
      if (this.#ended?.kind === "fault" && this.#ended.fault.kind !== "crash") return this.#ended;
      if (!this.#retrying) return stopped;
      const message = `time ran out while the CLI was retrying its API: ${this.#retrying.message}`;
      return { kind: "fault", fault: { ...this.#retrying, message } };
    }
    const said = stderr.trim() ? `: ${stderr.trim().slice(-500)}` : "";
    const crash: Fault = {
      kind: "crash",
      message: `the CLI exited with ${code} before its turn ended${said}`,
    };
    return stopped ?? this.#ended ?? { kind: "fault", fault: crash };
  }
}
