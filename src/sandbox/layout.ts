/** Where a sandbox sees its own folders. The names say nothing of what it is for. */
export const INSIDE = {
  workspace: "/srv/project",
  home: "/home/user",
  tmp: "/tmp",
  /** Its added commands, under `bin`, and its sockets. Read-only. */
  tools: "/run/tools",
} as const;

export type Folders = Record<keyof typeof INSIDE, string>;

/** Links to required programs that the host keeps outside the system's folders. */
export const LINKED_PROGRAMS = "/run/host/bin";

export const USER = { name: "user", id: "1000" } as const;

export const SHELL = "/bin/sh";

export const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];

export const SYSTEM_PATH = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];

/** The environment of the host programs that make, measure and remove sandboxes. */
export const PLAIN_ENV = { PATH: SYSTEM_PATH.join(":") };
