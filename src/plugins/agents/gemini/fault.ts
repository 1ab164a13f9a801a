import type { Exit, Fault } from "agency";
import { faultOfStatus } from "../api-fault.ts";

/** Gemini exits with the HTTP status, of which an exit code keeps one byte. */
const STATUSES = [400, 401, 402, 403, 408, 409, 413, 429, 499, 500, 502, 503, 504, 529];
export const EXIT_AUTHENTICATION = 41;

// Google answers a bad key with 400 and a spent quota with 429. Only these words of it reach the stream.
const REFUSED = /API_KEY_INVALID|API key (?:not valid|expired)|daily quota|spending cap|limit: 0\b(?!\.)/i;
const UNREACHABLE = /fetch failed|terminated|ECONN\w+|ETIMEDOUT|Incomplete JSON/;

// The one status that it turns into a plain exit 1.
const NO_SUCH_MODEL = /^Error when talking to Gemini API.* ModelNotFoundError:/m;

export function faultOfExit({ code, stderr }: Exit, message: string): Fault {
  const status = NO_SUCH_MODEL.test(stderr) ? 404 : STATUSES.find((it) => it % 256 === code);
  const kind = code === EXIT_AUTHENTICATION ? "refused" : UNREACHABLE.test(message) ? "transient" : "crash";
  const fault: Fault = status ? faultOfStatus(status, message) : { kind, message };
  return REFUSED.test(message) ? { ...fault, kind: "refused" } : fault;
}

/** Gemini tells of its retries only on standard error, and retries only what may pass. */
export function faultOfRetry(line: string): Fault | undefined {
  if (!/^Attempt \d+ failed\b/.test(line)) return undefined;
  const [, status] = /^Attempt \d+ failed with status (\d{3})/.exec(line) ?? [];
  return { kind: "transient", message: line.slice(0, 300), ...(status && { status: Number(status) }) };
}
