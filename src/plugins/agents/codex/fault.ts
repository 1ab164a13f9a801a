import type { Fault } from "agency";
import { faultOfStatus } from "../api-fault.ts";

/** Codex's own names for errors, which only its session log holds. */
const KINDS: Readonly<Record<string, Fault["kind"]>> = {
  unauthorized: "refused",
  usage_limit_exceeded: "refused",
  rate_limit_exceeded: "transient",
  server_overloaded: "transient",
  internal_server_error: "transient",
};

const REFUSED = /^Quota exceeded|insufficient_quota|model_not_found|invalid_api_key/;
const TRANSIENT = /high demand|at capacity|rate limit|stream disconnected|connection failed|timed out/i;

/** The stream has no field for a status or a code. It spells them out in the message. */
export function codexFault(message: string, otherwise: Fault["kind"], name = ""): Fault {
  const [, status] = /\bstatus:? (\d{3})\b/.exec(message) ?? [];
  const kind = TRANSIENT.test(message) ? "transient" : otherwise;
  const fault: Fault = status ? faultOfStatus(Number(status), message) : { kind, message };
  return { ...fault, kind: KINDS[name] ?? (REFUSED.test(message) ? "refused" : fault.kind) };
}
