import type { Move } from "./script.ts";

/** A vendor's model API, as far as a rehearsal needs it. */
export interface Wire {
  /** Answers one request. `next` takes what the model was last told, and gives the script's next move. */
  respond(request: Request, next: (heard: string) => Promise<Move>): Promise<Response>;
}
