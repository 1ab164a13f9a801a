import type { Fault } from "agency";
import { faultOfStatus } from "../api-fault.ts";

/** Claude's own names for errors. They say more than the status: an empty balance is a 400. */
const KINDS: Readonly<Record<string, Fault["kind"]>> = {
  authentication_failed: "refused",
  oauth_org_not_allowed: "refused",
  billing_error: "refused",
  model_not_found: "refused",
  rate_limit: "transient",
  overloaded: "transient",
  server_error: "transient",
};

export function claudeFault(message: string, name: string | undefined, status: number | undefined): Fault {
  // An API error with no status and no better name is a lost connection.
  const kind = name === "unknown" ? "transient" : "crash";
  const fault: Fault = status ? faultOfStatus(status, message) : { kind, message };
  return { ...fault, kind: KINDS[name ?? ""] ?? fault.kind };
}
