import type { Fault } from "agency";
import { faultOfStatus } from "../api-fault.ts";

const REFUSED = /^Quota exceeded|insufficient_quota|model_not_found|invalid_api_key|hit your usage limit/;
const TRANSIENT =
  /high demand|at capacity|rate limit|stream disconnected|connection failed|error sending request|timed out/i;

/** Codex's stream has no field for a status or a code. It spells them out in its message. */
export function codexFault(message: string, otherwise: Fault["kind"]): Fault {
  const [, status] = /\bstatus:? (\d{3})\b/.exec(message) ?? [];
  const kind = TRANSIENT.test(message) ? "transient" : otherwise;
  const fault: Fault = status ? faultOfStatus(Number(status), message) : { kind, message };
  return REFUSED.test(message) ? { ...fault, kind: "refused" } : fault;
}
