/** A whole stream of server-sent events, each named by its `type` if it has one. */
export function serverEvents(events: readonly { type?: string; [key: string]: unknown }[]): Response {
  const body = events.map(
    (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
  );
  return new Response(body.join(""), { headers: { "content-type": "text/event-stream" } });
}
