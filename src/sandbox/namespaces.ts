import { closeSync } from "node:fs";
import { memoryFile, openOwnerOf } from "../linux/descriptors.ts";
import type { Launcher } from "./backend.ts";
import { type DirectJob, HANDED_FD, startDirectly } from "./direct-job.ts";
import { closeStreams, type Enclosure, type Job, KILLED, StartError } from "./job.ts";
import { Keeper, type PipedJob } from "./keeper.ts";
import { USER } from "./layout.ts";
import { childOf, familyOf, killAll, pidsIn, signal } from "./processes.ts";
import type { Restraints } from "./restraints.ts";
import type { SandboxProcess } from "./sandbox.ts";

/** Processes in namespaces of their own. The first job makes them, and later jobs join them. */
export class Namespaces implements Enclosure {
  #keeper: Keeper | undefined;
  #emptied: Promise<unknown> = Promise.resolve();
  readonly #joined = new Set<DirectJob>();

  constructor(
    private readonly launcher: Launcher,
    private readonly network: boolean,
    private readonly restraints: Restraints,
  ) {}

  start(job: Job): SandboxProcess {
    if (this.#keeper?.isAlive) return this.#join(this.#keeper, job);
    if (this.#keeper) void this.empty();
    const { io } = job;
    if (io instanceof Bun.Terminal) return this.#join(this.#startIdleKeeper(), job);
    const keeper = this.#startKeeper({ ...job, io });
    return {
      exited: keeper.exited,
      terminate: () => terminateChildOf(keeper.isJobRunning ? keeper.pid : undefined),
      kill: () => void killFirstJob(keeper),
    };
  }

  processes(): string[] {
    const root = this.#root();
    return root ? pidsIn(`${root}/proc`).map((pid) => `${root}/proc/${pid}`) : [];
  }

  memoryFolder(): string | undefined {
    return this.#root()?.concat("/dev");
  }

  async empty(): Promise<void> {
    const joined = [...this.#joined].map((job) => endJoined(job));
    this.#emptied = Promise.all([this.#emptied, this.#keeper?.end(), ...joined]);
    this.#keeper = undefined;
    await this.#emptied;
  }

  #root(): string | undefined {
    const pid = this.#keeper?.pid;
    return pid === undefined ? undefined : `/proc/${pid}/root`;
  }

  #startKeeper(job: PipedJob): Keeper {
    try {
      this.#keeper = new Keeper(this.launcher, this.restraints, job);
      return this.#keeper;
    } finally {
      closeStreams(job);
    }
  }

  #startIdleKeeper(): Keeper {
    const io = [memoryFile(), memoryFile(), memoryFile()] as const;
    return this.#startKeeper({ argv: ["/bin/sh", "-c", ":"], env: {}, cwd: "/", io });
  }

  #join(keeper: Keeper, job: Job): SandboxProcess {
    let isKilled = false;
    let running: DirectJob | undefined;
    const enter = async (): Promise<DirectJob | undefined> => {
      if (!(await keeper.up)) await keeper.exited;
      if (isKilled || keeper !== this.#keeper) return undefined;
      running = this.#enter(keeper, job);
      return running;
    };
    return {
      exited: enter()
        .finally(() => closeStreams(job))
        .then((entered) => entered?.exited ?? KILLED),
      terminate: () => terminateChildOf(running?.isRunning() ? running.pid : undefined),
      kill(): void {
        isKilled = true;
        if (running) void endJoined(running);
      },
    };
  }

  #enter(keeper: Keeper, job: Job): DirectJob {
    const pid = keeper.pid;
    if (pid === undefined) throw new StartError("it was ended from outside");
    keeper.reapOrphans();
    const owner = openOwnerOf(`/proc/${pid}/ns/mnt`);
    try {
      const entered = startDirectly(job, joining(pid, this.network, job), this.restraints, owner);
      const forget = (): boolean => this.#joined.delete(entered);
      this.#joined.add(entered);
      entered.exited.then(forget, forget);
      return entered;
    } finally {
      closeSync(owner);
    }
  }
}

/**
 * A later job shares everything with the earlier ones but their user namespace. So they see it and
 * can signal it, but cannot trace it or open its descriptors to forge what it prints or returns.
 */
function joining(pid: number, network: boolean, { io }: Job): string[] {
  return [
    ["nsenter", `--target=${pid}`, `--user=/proc/self/fd/${HANDED_FD}`, "--preserve-credentials"],
    ["--mount", "--pid", "--ipc", ...(network ? [] : ["--net"])],
    ["setpriv", "--no-new-privs"],
    ["unshare", `--map-user=${USER.id}`, `--map-group=${USER.id}`],
    ["setsid", ...(io instanceof Bun.Terminal ? ["--ctty"] : [])],
  ].flat();
}

function terminateChildOf(parent: number | undefined): void {
  const child = parent && childOf(parent);
  if (child) signal(child, "SIGTERM");
}

/** The first job is in the keeper's session. It may not have been forked yet, hence the loop. */
async function killFirstJob(keeper: Keeper): Promise<void> {
  await keeper.up;
  do {
    const pid = keeper.pid;
    for (const it of familyOf((entry) => entry.session === pid && entry.pid !== pid)) signal(it, "SIGKILL");
    await Bun.sleep(2);
  } while (keeper.isJobRunning);
}

/** nsenter is spared, since only it can reap the job. It stops when the job does, so it is woken. */
async function endJoined(job: DirectJob): Promise<void> {
  while (job.isRunning()) {
    const leader = childOf(job.pid);
    await killAll(() => (leader ? familyOf((it) => it.pid === leader || it.session === leader) : []));
    if (job.isRunning()) signal(job.pid, "SIGCONT");
    await Bun.sleep(2);
  }
}
