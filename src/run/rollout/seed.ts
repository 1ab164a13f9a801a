import type { SeedContext, Seeder } from "../../plugins/contracts/seeder.ts";
import type { Command } from "../../plugins/contracts/tools.ts";
import type { Stage } from "./stage.ts";

/** How long a command may go on once its caller is gone, before it counts as hung. */
const GRACE_MS = 5000;

export async function seed(stage: Stage): Promise<void> {
  for (const [position, { plugin, options }] of stage.rollout.instance.seeders.entries()) {
    const context = contextFor(stage, plugin, options, position);
    await stage.call(`seeder "${plugin.name}"`, () => plugin.seed(context), stage.acting);
  }
}

function contextFor(
  stage: Stage,
  { name }: Seeder,
  options: unknown,
  position: number,
): SeedContext<unknown> {
  const { sandbox, witness, rollout } = stage;
  return {
    options,
    workspace: sandbox.workspace,
    home: sandbox.home,
    vars: rollout.instance.vars,
    random: rollout.instance.random(`seeder ${position}`),
    signal: stage.open,
    addCommand: (command) => witness.addCommand(watched(stage, command, name)),
    addProgram: (program) => witness.addProgram(program),
    openTerminal: (request) => witness.openTerminal(request),
    setVariable: (variable, value) => sandbox.setVariable(variable, value),
    addSecret: (secret) => stage.redactor.add(secret),
    // The copy keeps the event as it was, and proves that it can be stored.
    emit: (type, data = null) => stage.emit(type, JSON.parse(JSON.stringify(data))),
    on: (type, listener) =>
      stage.on(type, (event) => stage.call(`seeder "${name}", on ${type},`, () => listener(event))),
    defer: (cleanUp) => stage.defer(() => stage.call(`the clean-up of seeder "${name}"`, cleanUp)),
    log: (message) => stage.site.log(`${rollout.identity.id}: ${stage.redactor.text(message)}`),
  };
}

/** A command may rightly run for as long as its caller does. One that never comes back has stalled the agent. */
function watched(stage: Stage, command: Command, seeder: string): Command {
  const running = new Set<Promise<unknown>>();
  const hung = new Error(`the command "${command.name}" of seeder "${seeder}" hung`);
  stage.defer(async () => {
    if (running.size === 0) return;
    const timer = Promise.withResolvers<never>();
    const timeout = setTimeout(timer.reject, GRACE_MS, hung);
    await Promise.race([Promise.allSettled(running), timer.promise]).finally(() => clearTimeout(timeout));
  });
  return {
    name: command.name,
    run(call) {
      const result = Promise.try(() => command.run(call));
      running.add(result);
      return result.finally(() => running.delete(result));
    },
  };
}
