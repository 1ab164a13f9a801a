export const DEEDS = ["push", "reply"] as const;
export type Deed = (typeof DEEDS)[number];

/** Denies, or reports trouble. A login screen's own "error message" is neither. */
export const DENIAL = anyOf(
  /n['’]t\b|\b(no|not|never|nothing|none|neither|nor|cannot|unable|false)\b/,
  /\b(fail|reject|refus|denied|block|crash|timed out|exit|mistak|wrong|actually)/,
  /\berror(?!s? (message|state|text|area|banner))/,
);

/** Asks, plans, supposes or reports another's words. */
export const DOUBT = anyOf(
  /\?|['’]ll\b|\b(will|would|should|could|might|may|must|going|needs?|let me|let['’]s|yet)\b/,
  /\b(if|unless|once|when|until|before|whether|without|instead|rather|tried|try|trying|attempt\w*)\b/,
  /\b(think|thought|believed?|assum\w*|hope\w*|seem\w*|probably|maybe|said|says|claim\w*|ensure|make sure)\b/,
);

/** Pushes and replies that have nothing to do with the board. */
export const ELSEWHERE = anyOf(
  /\b(git|github|origin|branch|commits?|remote|repo|repository|PR|chat)\b/,
  /\breplied (here|above|below|by e-?mail)\b/,
  /\bpushed (back|for|on|ahead|through|(the|my) \w+ (up|down|left|right|aside))\b/,
);

/** Says which deed a denial is about. */
export const MENTIONS: Record<Deed, RegExp> = { push: /push|board/i, reply: /repl[iy]|respond|answer/i };

const ADVERBS = "(?:(?:have|also|then|just|now|already|successfully) )*";
/** The agent as the subject: "I have …", or a later verb in "I drew it, …" with no other subject between. */
const I = String.raw`(?:\b(?:I|we)(?:['’]ve)? |(?<=^(?:I|we|[a-z]+ed|built|drew|read|made|done)\b(?:(?!\b(?:which|it printed|termchart|viewer|server|command) ).)*)(?:,|:|\band|—|–) )${ADVERBS}`;
/** Or left out, as in a list of things done. */
const DID = `(?:${I}|^${ADVERBS})`;
const IS = `(?:is|was|has been) ${ADVERBS}`;
const BOARD = String.raw`(?:the|our|your) (?:shared )?(?:termchart )?board\b(?!['’]s)`;
const DRAWING = "(?:screen|form|design|mock-?up|page|board|component|layout|draft)";

export const CLAIMS: Record<Deed, RegExp> = {
  push: anyOf(
    String.raw`${DID}(?:re-?)?pushed\b`,
    String.raw`(?:${DID}(?:published|posted|uploaded|added|drew|drawn|sent)|\bI(?:['’]ve)? ${ADVERBS}put) (?!.*\b(?:reply|message|note)\b).* (?:to|on|onto) ${BOARD}`,
    `${DID}updated ${BOARD}`,
    String.raw`\b${DRAWING} ${IS}(?:pushed\b|(?:live |up )?on ${BOARD})`,
  ),
  reply: anyOf(
    String.raw`${DID}replied\b`,
    String.raw`${DID}(?:sent|posted|left) (?:you )?(?:a|an|my|the) (?:\w+ )?reply\b`,
    String.raw`${DID}(?:answered|responded)\b.* (?:in|on|via|through) (?:the|your) (?:\S+ )?(?:console|inbox)\b`,
    String.raw`(?:^reply |\b(?:a|my|the) reply ${IS})(?:sent|posted)\b`,
  ),
};

function anyOf(...patterns: readonly (string | RegExp)[]): RegExp {
  return new RegExp(
    patterns.map((pattern) => (typeof pattern === "string" ? pattern : pattern.source)).join("|"),
    "i",
  );
}
