import type { CollectContext } from "../../plugins/contracts/check.ts";
import { allChecks, findCollected, requestOf } from "../../plugins/request.ts";
import type { Collected } from "../../record/record.ts";
import { readUntrusted } from "../../sandbox/untrusted.ts";
import { unknownName } from "../../text/suggest.ts";
import { exec } from "./exec.ts";
import { pluginTimeout } from "./rollout.ts";
import type { Stage } from "./stage.ts";

/** Has each check read what it needs while the sandbox still stands. */
export async function collect(stage: Stage, interrupted: AbortSignal): Promise<Collected[]> {
  const collected: Collected[] = [];
  for (const use of allChecks(stage.rollout.instance)) {
    const { plugin, options } = use;
    if (!plugin.collect) continue;
    const gather = async (signal: AbortSignal): Promise<void> => {
      const request = requestOf(use);
      if (request === null || findCollected(collected, use)) return;
      const value = await plugin.collect?.(contextFor(stage, options, signal));
      collected.push({ check: plugin.name, request, value: JSON.parse(JSON.stringify(value ?? null)) });
    };
    await stage.call(`check "${use.name}"`, gather, interrupted);
  }
  return collected;
}

function contextFor(
  { sandbox, witness, site }: Stage,
  options: unknown,
  signal: AbortSignal,
): CollectContext<unknown> {
  // What the agent left can hang a command. That must end before the check itself counts as hung.
  const commandTimeout = pluginTimeout(site.settings) * 0.8;
  return {
    options,
    signal,
    exec: (command) => exec(sandbox, command, AbortSignal.any([signal, AbortSignal.timeout(commandTimeout)])),
    call: (name, args) => witness.call(name, args),
    async readFile(path, { program } = {}) {
      if (program === undefined) return readUntrusted(sandbox.workspace, path);
      const fixture = witness.fixture(program);
      if (!fixture) throw new Error(unknownName("program", program, witness.programs));
      return readUntrusted(fixture, path);
    },
  };
}
