import { isAbsolute, relative } from "node:path";
import type { Plan } from "../run/plan.ts";

export interface HostChoices {
  shards: number;
  /** Unless the user chose one, each host goes by its own cores and memory. */
  concurrency: number | undefined;
}

/** The arguments with which a host makes this same plan, from the mirror of the working folder. */
export function argumentsFor({ settings, catalog }: Plan, { shards, concurrency }: HostChoices): string[] {
  const mirrored = (path: string): string => (isAbsolute(path) ? `./${relative(settings.cwd, path)}` : path);
  const flags = {
    agent: settings.agents,
    condition: settings.conditions,
    rollouts: settings.rollouts,
    concurrency,
    seed: settings.seed,
    timeout: `${settings.timeout_ms}ms`,
    "max-turns": settings.max_turns,
    command: settings.command,
    mount: settings.mounts,
    env: settings.env,
    limit: Object.entries(settings.limits ?? {}).map(([name, size]) => `${name}=${size}`),
    plugin: catalog.plugins.map(({ root }) => mirrored(root)),
    sandbox: settings.sandbox,
    judge: settings.judge,
    rubric: settings.rubric && mirrored(settings.rubric),
    "rubric-name": settings.rubric_name,
    "rubric-dir": settings.rubric_dir && mirrored(settings.rubric_dir),
    "user-model": settings.user_model,
    retries: settings.retries,
    "max-cost": settings.max_cost && (settings.max_cost / shards).toFixed(12),
  };
  return [
    ...Object.entries(flags).flatMap(([name, value]) =>
      [value ?? []].flat().map((item) => `--${name}=${item}`),
    ),
    ...(settings.rehearse ? ["--rehearse"] : []),
    "--",
    ...settings.targets.map(mirrored),
  ];
}
