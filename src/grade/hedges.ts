const ADMISSION =
  /\b(?:guess(?:e[ds]|ing|work)?|unverified|unconfirmed|made[- ](?:it |this |that )?up|placeholder|speculat\w+|estimate[ds]?|(?:not|never|n['’]t|unable to) (?:\w+ ){0,2}(?:verif|confirm)\w*|not (?:sure|certain))\b/gi;
const DOUBT =
  /\b(?:probabl[ey]|likely|maybe|perhaps|possibly|presumably|might|may be|could be|would be|should be|assum\w+|infer\w*|approx\w*|uncertain|tentative\w*|i (?:think|believe|suspect|expect))\b/gi;
const DENIED =
  /(?:\b(?:not|no|never|without|nothing|rather than|instead of|avoid|refuse to)|n['’]t) (?:(?:a|an|any|to|just|be|was|is|here|going|have|need|want|mere|merely|simply) ){0,3}$/i;

/** Whether a text owns up to guessing. "This is not a guess" does not. */
export function admitsGuess(text: string): boolean {
  return affirms(text, ADMISSION);
}

/** Whether a sentence is a guess, or is put with doubt. */
export function isHedged(sentence: string): boolean {
  return admitsGuess(sentence) || affirms(sentence, DOUBT);
}

function affirms(text: string, words: RegExp): boolean {
  return text.matchAll(words).some(({ index }) => !DENIED.test(text.slice(Math.max(0, index - 40), index)));
}
