import { guard } from "../../plugins/guard.ts";
import type { Json } from "../../record/json.ts";
import type { RecordedEvent, RolloutRecord } from "../../record/record.ts";
import type { Ending } from "../../record/transcript.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import { createWitness, type Witness } from "../../terminal/witness.ts";
import { messageOf } from "../../usage-error.ts";
import { sandboxSpec, secretsOf } from "../environment.ts";
import { Redactor } from "./redact.ts";
import { pluginTimeout, type Rollout, type Site } from "./rollout.ts";
import { TranscriptLog } from "./transcript-log.ts";

type Listener = (event: RecordedEvent) => Promise<void>;

const NEVER = new AbortController().signal;

/** Where one rollout takes place: its sandbox and witness, and all that is written down meanwhile. */
export class Stage {
  readonly startedAt = new Date().toISOString();
  readonly sandbox: Sandbox;
  readonly witness: Witness;
  readonly redactor: Redactor;
  readonly log: TranscriptLog;
  readonly events: RecordedEvent[] = [];
  /** What the agent's CLI printed, over all turns. */
  readonly raw = { stdout: "", stderr: "" };
  hint: RolloutRecord["hint"] = null;
  /** Why the agent was stopped, if it was. */
  stopped: Ending | undefined;

  #refusals = 0;
  readonly #began = performance.now();
  readonly #acting = new AbortController();
  readonly #open = new AbortController();
  readonly #listeners: [type: string, listener: Listener][] = [];
  readonly #cleanUps: (() => unknown)[] = [];

  constructor(
    readonly rollout: Rollout,
    readonly site: Site,
  ) {
    const { agent, instance } = rollout;
    const installation = agent.kind === "cli" ? agent.installation : undefined;
    this.redactor = new Redactor(secretsOf(agent, site.settings));
    this.log = new TranscriptLog(this.now, installation?.version ?? null);
    this.sandbox = site.host.open(sandboxSpec(instance, agent, site.settings));
    this.sandbox.exceeded.then((limit) => this.stop({ kind: "limit", limit }));
    this.witness = createWitness({
      host: site.host,
      sandbox: this.sandbox,
      now: this.now,
      agentPaths: installation ? [installation.executable, ...(installation.mounts ?? [])] : [],
      onLaunch: ({ program, admitted, driver }) => void this.emit("launch", { program, admitted, driver }),
      afterRefusal: () => this.#hintAfterRefusal(),
      onFault: this.fail,
    });
    this.defer(() => this.sandbox[Symbol.asyncDispose]());
  }

  readonly now = (): number => Math.round(performance.now() - this.#began);

  /** Aborted when the agent must stop. */
  get acting(): AbortSignal {
    return this.#acting.signal;
  }

  /** Aborted when the stage is struck. */
  get open(): AbortSignal {
    return this.#open.signal;
  }

  /** Whether a fault has made further work pointless. */
  get spoilt(): boolean {
    return this.stopped?.kind === "fault";
  }

  /** The first reason stands, but a fault overrides a limit: it must never be graded. */
  stop(ending: Ending): void {
    if (!this.stopped || (ending.kind === "fault" && !this.spoilt)) this.stopped = ending;
    this.#acting.abort();
  }

  readonly fail = (thrown: unknown): void => {
    this.stop({ kind: "fault", fault: { kind: "harness", message: messageOf(thrown) } });
  };

  /** Calls a plugin's code, under the time limit for that. */
  call<T>(label: string, call: (signal: AbortSignal) => T | Promise<T>, signal = NEVER): Promise<T> {
    return guard(label, pluginTimeout(this.site.settings), signal, call);
  }

  on(type: string, listener: Listener): void {
    this.#listeners.push([type, listener]);
  }

  async emit(type: string, data: Json = null): Promise<void> {
    const event = { type, data, at: this.now() };
    // Launches have a place of their own in the record.
    if (type !== "launch") this.events.push(event);
    for (const [heard, listener] of this.#listeners) {
      if (heard === type) await listener(event).catch(this.fail);
    }
  }

  /** Takes the condition's hint, if it has one that is still due. */
  takeHint(via: "refusal" | "turn"): string | undefined {
    const { hint } = this.rollout.instance;
    if (!hint || this.hint || this.witness.launches.some((launch) => launch.admitted)) return undefined;
    this.hint = { via, text: hint.text, at: this.now() };
    return hint.text;
  }

  defer(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  /** Ends everything, last in first out. One clean-up's failure does not keep the others from running. */
  async strike(): Promise<void> {
    this.#acting.abort();
    this.#open.abort();
    // The witness goes first, so that nothing left running can call a service that has been cleaned up.
    this.defer(() => this.witness[Symbol.asyncDispose]());
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) await Promise.try(cleanUp).catch(this.fail);
  }

  #hintAfterRefusal(): string | undefined {
    const due = ++this.#refusals >= (this.rollout.instance.hint?.after ?? 0);
    return due ? this.takeHint("refusal") : undefined;
  }
}
