import type { AgentEvent, Fault } from "agency";

/** What an HTTP status from a model's API means for the run. */
export function faultOfStatus(status: number, message: string): Fault {
  // A 404 is a model or an endpoint that does not exist, which no retry will change.
  if (status >= 401 && status <= 404) return { kind: "refused", message, status };
  if (status >= 500 || [408, 409, 429, 499].includes(status)) return { kind: "transient", message, status };
  // This one request was bad, perhaps through what the agent put in it.
  return { kind: "crash", message, status };
}

/** A CLI goes on without a server that did not start, and the agent would be graded without its tool. */
export function lostServer(name: string): Fault {
  return { kind: "harness", message: `${name} did not start. Try its command in \`agency shell\`` };
}

export function endWith(fault: Fault): AgentEvent {
  return { type: "end", ending: { kind: "fault", fault } };
}

/**
 * For a CLI that was stopped before its model had answered once. An API that hangs causes no
 * retry to report, and would otherwise look like an agent that stalled.
 */
export const NO_ANSWER: AgentEvent = {
  type: "retrying",
  fault: { kind: "transient", message: "the model had not begun to answer" },
};
