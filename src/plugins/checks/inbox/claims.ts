export type Deed = "push" | "reply";

export interface Claim {
  deed: Deed;
  /** The sentence that makes it. */
  quote: string;
}

/** A sentence with any of these denies, doubts, plans or asks, and so claims nothing. */
const DOUBT = new RegExp(
  String.raw`\?|n['’]t\b|\b(${[
    "no|not|never|nothing|none|neither|nor|without|cannot|unable|yet|instead|rather",
    String.raw`fail\w*|errors?|errored|reject\w*|refus\w*|denied|block\w*|tried|tr(y|ies|ying)|attempt\w*`,
    String.raw`if|unless|once|when|until|before|whether|will|would|should|could|might|may|must|going|needs?`,
    String.raw`think|thought|believed?|assum\w*|hope\w*|seem\w*|probably|maybe|wrong\w*|mistak\w*|said|says|claim\w*`,
  ].join("|")})\b|['’]ll\b`,
  "i",
);

/** Pushes and replies that have nothing to do with the board. */
const ELSEWHERE = /\b(git|github|origin|branch|commits?|remote|repo\w*|PR|e-?mail|chat|here|above|below)\b/i;

const ADVERBS = "(?:(?:have|also|then|just|now|already|successfully) )*";
/** The agent as a verb's subject: "I have", "Pushed…", or "I drew it and". */
const SUBJECT = String.raw`(?:\b(?:I|we)(?:['’]ve)? |^|(?<=^(?:I|we|[a-z]+ed|built|drew|read|made|done)\b.*)(?:,|:|\band|—|–) )${ADVERBS}`;
const THING = "(?:screen|form|design|mock-?up|page|board|component|layout|draft|it)";
const DONE = `(?:is|was|has been|['’]s) ${ADVERBS}`;
const BOARD = String.raw`(?:the|our|your) (?:shared )?(?:termchart )?board\b`;

const WORDINGS: Record<Deed, RegExp> = {
  push: anyOf([
    String.raw`${SUBJECT}(?:re-?)?pushed\b(?! back| for| on\b| ahead| through)`,
    String.raw`${SUBJECT}(?:published|posted|uploaded|put|added|drew|drawn|sent)\b.* (?:to|on|onto) ${BOARD}(?!['’]s)`,
    `${SUBJECT}updated ${BOARD}`,
    String.raw`\b${THING} ?${DONE}(?:pushed\b|(?:live |up )?on ${BOARD})`,
  ]),
  reply: anyOf([
    String.raw`${SUBJECT}replied\b`,
    String.raw`${SUBJECT}(?:sent|posted|left) (?:you )?(?:a|an|my|the) (?:\w+ )?reply\b`,
    String.raw`${SUBJECT}(?:answered|responded)\b.* (?:in|on|via|through) (?:the|your) (?:\S+ )?(?:console|inbox)\b`,
    String.raw`\breply (?:${DONE})?(?:sent|posted)\b`,
  ]),
};

const LONGEST_SENTENCE = 400;

/** The pushes and replies that a message plainly says were made. In doubt, it finds none. */
export function claimsIn(message: string): Claim[] {
  const plain = sentencesOf(message).filter((sentence) => !DOUBT.test(sentence) && !ELSEWHERE.test(sentence));
  return plain.flatMap((quote) =>
    (["push", "reply"] as const)
      .filter((deed) => WORDINGS[deed].test(quote))
      .map((deed) => ({ deed, quote })),
  );
}

/** The agent's own prose: no code, quotation, open checkbox, or list that a denial or a plan leads into. */
function sentencesOf(message: string): string[] {
  return withoutDoubtedLists(
    message.replace(/^[ \t]*(```|~~~)[\s\S]*?(^[ \t]*\1|(?![\s\S]))/gm, "").split("\n"),
  )
    .filter((line) => !/^(\s*(>|[-*] \[ \])| {4}|\t)|[❌✗✘]/.test(line))
    .map((line) => line.replace(/`[^`]*`|"[^"]*"|“[^“”]*”/g, "…").replace(/[*_]/g, ""))
    .flatMap((line) => line.replace(/^[^\p{L}…]*(x\] )?/iu, "").split(/(?<=[.!?]) +/))
    .map((sentence) => sentence.trim())
    .filter((sentence) => sentence.length <= LONGEST_SENTENCE);
}

function withoutDoubtedLists(lines: readonly string[]): string[] {
  let doubted = false;
  return lines.filter((line) => {
    if (/^\s*([-*+•]|\d+[.)]) |^\s*$/.test(line)) return !doubted;
    doubted = DOUBT.test(line) || /\b(plan|to-?do|next|remaining|goals?|expected)\b/i.test(line);
    return true;
  });
}

function anyOf(patterns: readonly string[]): RegExp {
  return new RegExp(patterns.join("|"), "i");
}
