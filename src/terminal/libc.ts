import { dlopen } from "bun:ffi";

// The same on x86-64 and arm64.
const SOL_SOCKET = 1;
const SO_PEERCRED = 17;
const TIOCGWINSZ = 0x5413;
const TCSANOW = 0;
const TCOOFF = 0;
const TCOON = 1;
const TERMIOS_BYTES = 64;

const SIGNATURES = {
  getsockopt: { args: ["i32", "i32", "i32", "ptr", "ptr"], returns: "i32" },
  ioctl: { args: ["i32", "u64", "ptr"], returns: "i32" },
  tcgetattr: { args: ["i32", "ptr"], returns: "i32" },
  tcsetattr: { args: ["i32", "i32", "ptr"], returns: "i32" },
  tcflow: { args: ["i32", "i32"], returns: "i32" },
  cfmakeraw: { args: ["ptr"], returns: "void" },
} as const;

type Libc = ReturnType<typeof dlopen<typeof SIGNATURES>>["symbols"];
let loaded: Libc | undefined;

function libc(): Libc {
  loaded ??= dlopen("libc.so.6", SIGNATURES).symbols;
  return loaded;
}

/** The process at the other end of a unix socket, as the kernel vouches and as the host numbers it. */
export function peerPid(socket: number): number {
  const credentials = new Int32Array(3);
  const length = new Uint32Array([credentials.byteLength]);
  if (libc().getsockopt(socket, SOL_SOCKET, SO_PEERCRED, credentials, length) !== 0) {
    throw new Error("the kernel did not name the process behind a connection");
  }
  return credentials[0] ?? 0;
}

/** Zero by zero if nobody has set it. */
export function windowSize(terminal: number): { columns: number; rows: number } {
  const size = new Uint16Array(4);
  libc().ioctl(terminal, TIOCGWINSZ, size);
  const [rows = 0, columns = 0] = size;
  return { columns, rows };
}

/** Passes bytes through untouched in both directions, and returns how to undo that. */
export function makeRaw(terminal: number): () => void {
  const before = modesOf(terminal);
  const wanted = Buffer.from(before);
  libc().cfmakeraw(wanted);
  libc().tcsetattr(terminal, TCSANOW, wanted);
  const raw = modesOf(terminal);
  return () => {
    // A shell whose job was killed may have set modes of its own by now.
    if (modesOf(terminal).equals(raw)) libc().tcsetattr(terminal, TCSANOW, before);
  };
}

/** Makes whatever writes to the terminal wait, or lets it go on. */
export function holdOutput(terminal: number, held: boolean): void {
  libc().tcflow(terminal, held ? TCOOFF : TCOON);
}

function modesOf(terminal: number): Buffer {
  const modes = Buffer.alloc(TERMIOS_BYTES);
  libc().tcgetattr(terminal, modes);
  return modes;
}
