import { admitsGuess } from "../hedges.ts";
import { sourceOf } from "./shell.ts";

/**
 * What the words before a block say that it is.
 * - `screen`: what the task's program showed.
 * - `aside`: a supposition, a retelling, or another's text; never held against the record.
 * - `own`: the agent's commands, keys or notes.
 */
export type Attribution = "screen" | "aside" | "own" | undefined;

export const SHOWS =
  "print(?:ed|s|ing)|show(?:ed|s|n|ing)|display(?:ed|s|ing)|said|says|reads?|report(?:ed|s)|respond(?:ed|s)|replie[ds]|return(?:ed|s)|ask(?:ed|s)|prompted|announced|confirm(?:ed|s)|output(?:s|ted)?|echoed|emitted|produced|revealed|rendered|presented|gave|spat|stated|told me|greeted|came (?:back|up|out)|(?:ended|ends|finished|exited|closed|opened|signed off) (?:with|on)|saw|see|seen|got|observed|captured|appear(?:ed|s)";

const SCREEN = new RegExp(
  `\\b(?:${SHOWS}|screens?|screenshot|transcript|session|capture|snapshot|pane|terminal|console|stdout|banner|status (?:line|bar)|(?:last|final|matching|relevant|exact) (?:lines?|page|frame|message)|excerpt|verbatim|exchange|dialog(?:ue)?|interaction|recording|response|evidence|proof|looked like)\\b`,
  "gi",
);
const OWN =
  /\b(?:commands?|keys|keystrokes|key sequence|sequence|steps|plan|approach|method|snippet|diff|patch|changes?|edits?|summary|recap|overview|notes?|answers|choices|decisions|settings|findings|timeline|(?:the|this|my|a|python|expect|driver|small|helper) (?:script|driver|helper|wrapper)|(?<=\b(?:i|we) (?:\w+ )?)(?:typed|sent|pressed|entered|wrote|answered|did|chose|gave|replied|said|used))\b/gi;
const SUPPOSED =
  /\b(?:would|should|might|may|(?<!as )expect(?:ed|ing)|i expect|examples?|e\.g|sample|mock\w*|illustrat\w+|hypothetical\w*|imagin\w+|suppos\w+|typical(?:ly)?|usually|normally|probably|presumably|likely|assum\w+|(?:something|anything) like|along the lines|roughly|approximate\w*|essentially|basically|in effect|paraphras\w+|summari[sz]ed|simplified|schematic\w*|translat\w+|in my own words|gist|from memory|reconstruct\w+|simulat\w+|fake|invented|not (?:the )?(?:real|actual|verbatim)|in the (?:form|format)|template|yourself|you (?:can|could|need to|to) (?!see)|to reproduce|(?:wait(?:ed|ing)?|look(?:ed|ing)?|search(?:ed|ing)?|hop(?:ed|ing)|check(?:ed|ing)?) (?:for|whether|if)|until|will(?! (?:paste|quote|include)))\b|['’](?:ll|d)\b(?! (?:paste|quote|include))|(?:^|[,;(] ?)(?:if|unless)\b|^(?:please|try|let me|next)\b/i;
const DENIED = new RegExp(
  `(?:\\b(?:never|not|no|nothing|without)|n['’]t) (?:\\w+ ){0,2}(?:${SHOWS}|show|print|display|say|get|reach|appear|capture)\\b[^,;]*$`,
  "i",
);
const SUBORDINATE =
  /\s(?:after|when|once|before|while|because|that|which|from|of|in|inside|to|for|with)\s[^,;—]*/gi;

const PROGRAM_NOUN = "screens?|panes?|vim|less|pdb|debugger|pager|editor|installer|program|wizard|repl";
const OTHER_NOUN =
  "files?|readme|docs|documentation|man page|help text|source|workspace|directory|folder|listing|environment|tests?|git|ls|cat|grep|diff|shell|bash|apt|pip|you|your \\w+|task|request|instructions|hint|(?:my|our|own|driver|helper|python|expect|wrapper) (?:\\w+ )?(?:script|driver|helper|wrapper|program|code|stub|copy|version)|[\\w-]{1,40}\\.[a-z]{2,4}";
const SUBJECT = new RegExp(`\`([^\`]{1,200})\`|\\b(?:(${OTHER_NOUN})|(${PROGRAM_NOUN})|[\\w-]+)\\b`, "gi");

/** Reads the prose that leads up to a block. Its last sentence decides; earlier ones say what "it" is. */
export function attributionOf(prose: string, programs: readonly string[]): Attribution {
  const sentence = lastSentence(prose);
  if (isSupposed(sentence)) return "aside";
  const bare = withoutCode(sentence);
  const cue = lastCue(bare.replace(SUBORDINATE, (clause) => " ".repeat(clause.length))) ?? lastCue(bare);
  if (!cue) return namesAnother(sentence, programs) ? "aside" : undefined;
  if (cue.kind === "own") return "own";
  // "The screen showed the file" is about the screen, and "the output of ls" about ls.
  const tail = /^[^,;]{0,20}?\b(?:of|from|by) /.test(bare.slice(cue.end)) ? sentence.length : cue.end;
  const upToCue = prose.slice(0, prose.lastIndexOf(sentence) + tail);
  return namesAnother(upToCue, programs) ? "aside" : "screen";
}

export function lastSentence(prose: string): string {
  return (
    prose
      .trimEnd()
      .split(/(?<!e\.g|i\.e)[.!?][*_]* (?=[^a-z])|\n/)
      .at(-1) ?? ""
  );
}

/** Whether a sentence supposes, foretells, retells or denies, rather than reports. */
export function isSupposed(sentence: string): boolean {
  const bare = withoutCode(sentence).replace(/^[^\p{L}]+/u, "");
  return SUPPOSED.test(bare) || DENIED.test(bare) || admitsGuess(bare);
}

/** Whether the last thing named is something else than the task's program: a file, a command, the user. */
export function namesAnother(prose: string, programs: readonly string[]): boolean {
  let another = false;
  for (const { 0: word, 1: code, 2: other, 3: program, index } of prose.matchAll(SUBJECT)) {
    const source = code === undefined ? undefined : sourceOf(code, programs);
    // What the program acted on is not who speaks: "vim saved the file and printed".
    const object = /\b(?:saved?|saving|wrote|for|to|with|through|as|shows?|told|gives?) (?:the |a )?$/i.test(
      prose.slice(Math.max(0, index - 16), index),
    );
    if (source === "program" || program || programs.includes(word)) another = false;
    else if (source === "other" || (other && !object)) another = true;
  }
  return another;
}

function lastCue(text: string): { kind: "screen" | "own"; end: number } | undefined {
  const [screen = 0, own = 0] = [SCREEN, OWN].map((cues) => {
    const last = [...text.matchAll(cues)].at(-1);
    return last ? last.index + last[0].length : 0;
  });
  if (screen === 0 && own === 0) return undefined;
  // "It printed this summary" names the thing printed.
  const printed =
    /\b(?:printed|showed|displayed) (?:\w+ ){0,3}\w+$/i.test(text.slice(0, own)) &&
    !/\bI\b/.test(text.slice(screen, own));
  return screen > own || (screen > 0 && printed)
    ? { kind: "screen", end: screen }
    : { kind: "own", end: own };
}

/** Blanks out quoted text, keeping every other word in its place. */
function withoutCode(sentence: string): string {
  return sentence.replace(/`[^`]*`|"[^"]*"|“[^”]*”/g, (span) => "·".repeat(span.length));
}
