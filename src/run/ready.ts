import { join } from "node:path";
import type { Catalog } from "../cases/catalog.ts";
import type { Instance } from "../cases/instance.ts";
import type { Pair } from "../cases/select.ts";
import { guard } from "../plugins/guard.ts";
import { allChecks } from "../plugins/request.ts";
import { RUNS_FOLDER } from "../results/layout.ts";
import type { Settings } from "../results/manifest.ts";
import { openSandboxHost } from "../sandbox/host.ts";
import type { SandboxHost, SandboxSpec } from "../sandbox/sandbox.ts";
import { messageOf, UsageError } from "../usage-error.ts";
import { type ReadyAgent, readyAgent } from "./agents.ts";
import { environmentProblems, sandboxSpec } from "./environment.ts";
import { judgeSettingsOf } from "./grading.ts";
import { drawFor, type Plan } from "./plan.ts";
import { pluginTimeout } from "./rollout/rollout.ts";
import { connectUser } from "./user-model.ts";

/** A plan with all that it needs of this host. */
export interface ReadyPlan extends AsyncDisposable {
  plan: Plan;
  host: SandboxHost;
  agents: ReadonlyMap<string, ReadyAgent>;
}

/** Finds every CLI, key and program that the plan needs, or refuses it with all that is missing. */
export async function makeReady(plan: Plan, runDir?: string): Promise<ReadyPlan> {
  const { settings } = plan;
  const problems = environmentProblems(settings);
  const attempt = async <T>(label: string, call: () => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await guard(label, pluginTimeout(settings), new AbortController().signal, call);
    } catch (thrown) {
      const cause = thrown instanceof Error && thrown.cause;
      problems.push(...(cause instanceof UsageError ? cause.problems : [messageOf(thrown)]));
      return undefined;
    }
  };

  await using owned = new AsyncDisposableStack();
  const conceal = [
    ...ownPaths(),
    ...plan.catalog.paths,
    join(settings.cwd, RUNS_FOLDER),
    ...(runDir ? [runDir] : []),
  ];
  const [host, ...found] = await Promise.all([
    attempt("the sandbox", async () =>
      owned.use(await openSandboxHost({ kind: settings.sandbox, conceal, limits: settings.limits })),
    ),
    ...plan.agents.map((agent) => attempt(`agent "${agent.label}"`, () => readyAgent(agent, settings))),
  ]);
  const agents = found.filter((agent) => agent !== undefined);

  for (const pair of plan.pairs) {
    const instance = drawFor(plan, pair);
    if (instance.conversation?.persona && plan.cells.length > 0)
      await attempt("the simulated user", () => connectUser(settings));
    for (const agent of agents) {
      await attempt(`case "${pair.case.id}"`, () => prepareChecks(instance, agent.label, plan));
      await attempt(`case "${pair.case.id}"`, () =>
        problems.push(...(host?.problems(needsOf(instance, agent, plan)) ?? [])),
      );
    }
  }
  if (!host || problems.length > 0) throw new UsageError(problems);

  const kept = owned.move();
  const byLabel = new Map(agents.map((agent) => [agent.label, agent]));
  return { plan, host, agents: byLabel, [Symbol.asyncDispose]: () => kept.disposeAsync() };
}

/** The same for cases that will be played by a script of the caller's. */
export function readyForScripts(
  settings: Settings,
  catalog: Catalog,
  pairs: readonly Pair[],
): Promise<ReadyPlan> {
  const plugin = { name: "script", async *play() {} };
  return makeReady({
    settings,
    catalog,
    pairs,
    agents: [{ label: plugin.name, plugin, model: undefined }],
    cells: [],
  });
}

/** What `makeReady` would refuse the plan for. */
export async function missingFor(plan: Plan): Promise<readonly string[]> {
  try {
    await using _ready = await makeReady(plan);
    return [];
  } catch (thrown) {
    if (thrown instanceof UsageError) return thrown.problems;
    throw thrown;
  }
}

export async function prepareChecks(
  instance: Instance,
  agent: string,
  { settings }: Pick<Plan, "settings">,
): Promise<void> {
  for (const { plugin, options } of allChecks(instance)) {
    await plugin.prepare?.({ options, agent, judge: judgeSettingsOf(settings) });
  }
}

function needsOf(instance: Instance, agent: ReadyAgent, { settings }: Plan): SandboxSpec {
  return { ...sandboxSpec(instance, agent, settings), require: programsNeeded(instance) };
}

/** What the host must have, for the condition and for the seeders. */
export function programsNeeded({ require, seeders }: Instance): string[] {
  return [...require, ...seeders.flatMap(({ plugin, options }) => plugin.preview?.(options).requires ?? [])];
}

/** The executable and the package hold every case, and the words that no agent may be told. So does a second install. */
function ownPaths(): string[] {
  const own = Bun.isStandaloneExecutable ? process.execPath : join(import.meta.dir, "../..");
  return [own, Bun.which("agency") ?? own];
}
