import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { messageOf } from "../usage-error.ts";
import { type Blueprint, confinedBlueprints } from "./blueprint.ts";
import { Box } from "./box.ts";
import { boxFolders } from "./box-folders.ts";
import { StartError } from "./job.ts";
import { SHELL } from "./layout.ts";
import { LIMITS, type Limits } from "./limits.ts";
import { describe, firstWorking, methodsFor } from "./methods.ts";
import { follow } from "./paths.ts";
import { findPrivateFiles } from "./private-files.ts";
import { findProgram } from "./programs.ts";
import { openRestraints } from "./restraints.ts";
import type { Sandbox, SandboxHost, SandboxKind, SandboxSpec } from "./sandbox.ts";
import { Scratch } from "./scratch.ts";
import { unconfinedBlueprint, unconfinedProblems } from "./unconfined.ts";
import { planView, viewProblems } from "./view.ts";

export interface HostOptions {
  kind: "auto" | SandboxKind;
  /** Host paths that are never visible, even under `/usr` or a mount. They need not exist yet. */
  conceal: readonly string[];
  limits?: Partial<Limits>;
}

/** How this host keeps a spec. */
interface Confinement extends Pick<SandboxHost, "kind" | "description" | "problems"> {
  draw(spec: SandboxSpec): Blueprint;
}

type Opener = (blueprint: Blueprint, env: SandboxSpec["env"]) => Sandbox;

/** Finds how to make sandboxes here, and clears away what killed harnesses left. Throws a `UsageError` if there is no way. */
export async function openSandboxHost({ kind, conceal, ...options }: HostOptions): Promise<SandboxHost> {
  await using resources = new AsyncDisposableStack();
  const limits = { ...LIMITS, ...options.limits };
  const hostPath = (process.env.PATH ?? "").split(":").filter(isAbsolute);
  const scratch = resources.use(await Scratch.open(kind === "none"));
  const restraints = resources.use(await openRestraints(limits, kind !== "none"));
  const newFolders = boxFolders(scratch);
  const boxes = new Set<Box>();
  resources.defer(async () => void (await Promise.all([...boxes].map((box) => box[Symbol.asyncDispose]()))));
  const open: Opener = (blueprint, env) => {
    const onDisposed = (): void => void boxes.delete(box);
    const box = new Box({ folders: newFolders(), blueprint, env, limits, restraints, onDisposed });
    boxes.add(box);
    return box;
  };
  const confinement =
    kind === "none"
      ? noConfinement(hostPath, scratch)
      : await confine(kind, conceal, hostPath, scratch, open);
  const blueprints = new Map<string, Blueprint>();
  const held = resources.move();
  return {
    kind: confinement.kind,
    description: confinement.description,
    problems: (spec) => [...missingFrom(spec, hostPath), ...confinement.problems(spec)],
    open(spec: SandboxSpec): Sandbox {
      const key = JSON.stringify([spec.hide, spec.require, spec.mounts, spec.path, spec.network]);
      return open(
        blueprints.getOrInsertComputed(key, () => confinement.draw(spec)),
        spec.env,
      );
    },
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}

function missingFrom({ hide, require, mounts, path }: SandboxSpec, hostPath: readonly string[]): string[] {
  const programs = require.flatMap((name) => {
    if (hide.includes(name)) return `${name} is both required and hidden. Drop one of the two.`;
    return findProgram(name, [...path, ...hostPath])
      ? []
      : `${name} is not on PATH. Install it, or add its folder to PATH.`;
  });
  return [
    ...programs,
    ...mounts.filter((it) => !existsSync(it)).map((it) => `cannot mount ${it}: it does not exist.`),
  ];
}

function noConfinement(hostPath: readonly string[], scratch: Scratch): Confinement {
  return {
    kind: "none",
    description: "none: agents can read and change whatever this user can",
    problems: (spec) => unconfinedProblems(spec, hostPath),
    draw: (spec) => unconfinedBlueprint(spec, hostPath, scratch.newFolder),
  };
}

async function confine(
  kind: "auto" | "bubblewrap" | "unshare",
  conceal: readonly string[],
  hostPath: readonly string[],
  scratch: Scratch,
  open: Opener,
): Promise<Confinement> {
  const methods = methodsFor(kind, hostPath, scratch);
  const finding = findPrivateFiles();
  const concealed = [...conceal, scratch.path].map((path) => follow(path).real);
  const blueprintOf = confinedBlueprints(concealed, scratch.newFolder);
  const plain = planView(EMPTY_SPEC, { hostPath: [], concealed: [], privateFiles: [] });
  const thinned = [...plain.parts, { kind: "thinned", path: "/usr/bin", without: ["-"] } as const];
  const method = await firstWorking(methods, (method) =>
    complaintOf(() => {
      const parts = method.thinning === "mirror" ? plain.parts : thinned;
      return open(blueprintOf(method, { ...plain, parts }, true), {});
    }),
  );
  const [description, privateFiles] = await Promise.all([describe(method), finding]);
  const surroundings = { hostPath, concealed, privateFiles };
  return {
    kind: method.kind,
    description,
    problems: (spec) => viewProblems(spec, surroundings),
    draw: (spec) => blueprintOf(method, planView(spec, surroundings), spec.network),
  };
}

const EMPTY_SPEC: SandboxSpec = { hide: [], require: [], mounts: [], path: [], env: {}, network: true };

/** Starts two processes, since the first makes a sandbox and the second must join it. */
async function complaintOf(open: () => Sandbox): Promise<string | undefined> {
  try {
    await using sandbox = open();
    for (const _ of ["first", "second"]) {
      const { exited, stderr } = sandbox.spawn({ argv: [SHELL, "-c", ":"] });
      const said = Buffer.concat(await Array.fromAsync(stderr)).toString();
      if (said) return said.trim();
      await exited;
    }
    return undefined;
  } catch (error) {
    return error instanceof StartError ? error.reason : messageOf(error);
  }
}
