import { existsSync } from "node:fs";
import { readProc } from "./processes.ts";

/** Kernel settings that forbid user namespaces, with the value that does and the one that mends it. */
const SWITCHES = [
  { name: "kernel.apparmor_restrict_unprivileged_userns", forbids: "1", allows: "0", who: "AppArmor" },
  { name: "kernel.unprivileged_userns_clone", forbids: "0", allows: "1", who: "The kernel" },
  { name: "user.max_user_namespaces", forbids: "0", allows: "15000", who: "The kernel" },
];

const CONTAINER_OPTIONS = ["seccomp", "apparmor", "systempaths"].map(
  (it) => `--security-opt ${it}=unconfined`,
);

/** Why namespaces are forbidden on this host, and how to mend it. */
export function namespaceRemedies(): string[] {
  const remedies = SWITCHES.filter(
    ({ name, forbids }) => readProc(`/proc/sys/${name.replace(".", "/")}`).trim() === forbids,
  ).map(
    ({ name, allows, who }) =>
      `${who} forbids user namespaces. Allow them with: sudo sysctl -w ${name}=${allows}`,
  );
  if (["/.dockerenv", "/run/.containerenv"].some(existsSync)) {
    remedies.push(
      `A container needs leave to make namespaces. Start it with: ${CONTAINER_OPTIONS.join(" ")}`,
    );
  }
  return remedies.length > 0
    ? remedies
    : [
        "A sandbox needs user namespaces and util-linux 2.36 or later. `unshare -Urmpf --mount-proc true` must succeed.",
      ];
}
