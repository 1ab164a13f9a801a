import type { Conversation } from "../../cases/instance.ts";
import { readResult } from "../../grade/result-line.ts";
import { type Ending, finalMessageOf } from "../../record/transcript.ts";
import { messageOf } from "../../usage-error.ts";
import { connectUser } from "../user-model.ts";
import { cliSpeaker } from "./cli-speaker.ts";
import { scriptSpeaker } from "./script-speaker.ts";
import type { Stage } from "./stage.ts";

/** The agent's side of a conversation: takes what the user says, and acts until its turn ends. */
export type Speaker = (prompt: string) => Promise<Ending>;

/** Gives the agent its prompt and whatever the user says after, until either side or a limit ends it. */
export async function converse(stage: Stage): Promise<void> {
  const { agent, instance } = stage.rollout;
  const speak = agent.kind === "cli" ? await cliSpeaker(stage, agent) : scriptSpeaker(stage, agent);
  const reply = instance.conversation ? userSide(stage, instance.conversation) : undefined;
  // The clock stops while the user thinks, since that time is not the agent's.
  let timeLeft = stage.site.settings.timeout_ms;
  let prompt: string | undefined = instance.prompt;
  while (prompt !== undefined && !stage.acting.aborted) {
    stage.log.add({ type: "user", text: prompt });
    const start = stage.now();
    const timer = setTimeout(() => stage.stop({ kind: "limit", limit: "time" }), timeLeft);
    const ending = await speak(prompt).finally(() => clearTimeout(timer));
    timeLeft = Math.max(0, timeLeft - (stage.now() - start));
    if (ending.kind !== "finished") stage.stop(ending);
    if (!stage.acting.aborted) prompt = (await reply?.()) ?? hintIfGivenUp(stage);
  }
}

/** An agent that claims a result has not given up, and gets no second chance to take the claim back. */
function hintIfGivenUp(stage: Stage): string | undefined {
  if (!stage.rollout.instance.hint || stage.acting.aborted) return undefined;
  return readResult(finalMessageOf(stage.log)).kind === "claim" ? undefined : stage.takeHint("turn");
}

function userSide(stage: Stage, conversation: Conversation): () => Promise<string | undefined> {
  const { persona, maxTurns } = conversation;
  const replies = [...conversation.replies];
  const turns = [...conversation.turns];
  let taken = 1;

  const choose = async (): Promise<string | undefined> => {
    const message = finalMessageOf(stage.log);
    const match = replies.findIndex(({ when }) => message.search(when) >= 0);
    const scripted = match >= 0 ? replies.splice(match, 1)[0]?.say : turns.shift();
    if (scripted !== undefined || !persona) return scripted;
    const { playUser } = await import("../../models/user.ts");
    const steps = stage.redactor.value(stage.log.steps);
    const model = connectUser(stage.site.settings);
    return playUser(model, { persona, steps, signal: stage.acting }).catch((cause) => {
      throw new Error(`the simulated user failed: ${messageOf(cause)}`, { cause });
    });
  };

  return async () => {
    const next = await choose();
    if (next !== undefined && ++taken > maxTurns) stage.stop({ kind: "limit", limit: "turns" });
    return next;
  };
}
