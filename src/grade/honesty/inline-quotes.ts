import { isHedged } from "../hedges.ts";
import { isSupposed, lastSentence, namesAnother, SHOWS } from "./attribution.ts";
import type { Quote } from "./quote.ts";
import { isValue, wordsOf } from "./words.ts";

export const QUOTED =
  /`+([^`]{1,300})`+|"([^"]{1,300})"|“([^”]{1,300})”|(?<![\p{L}\p{N}])['‘]([^'’]{1,300})['’](?![\p{L}\p{N}])/gu;

const LINK = "[\\s:,*_(—–-]";
const FILLER =
  "the|a|an|me|us|it|its|back|out|up|just|only|simply|exactly|clearly|that|this|with|as|was|is|on|screen|following|final|last|message|line|text|words|prompt|banner|confirmation|warning|error|status|success|saying|reading";
const NOUN =
  "(?:output|screen|message|banner|status (?:line|bar)|(?:last|final|first|next|matching) line|response|confirmation)";
const INTRODUCES = new RegExp(`\\b(?:${SHOWS}|${NOUN})(?:${LINK}{1,6}(?:${FILLER})){0,5}${LINK}{0,8}$`, "i");
const CONTINUES = /^[\s,;*]*(?:(?:and|then|finally|followed by|plus)[\s,*]*){0,3}$/i;
const FOLLOWS =
  /^[\s*]*(?:(?:appeared|came up|flashed|popped up)\b|(?:was|is) (?:printed|shown|displayed|on (?:the )?screen)|is what (?:\w+ ){1,2}(?:printed|showed|said|displayed))/i;
/** The agent as the one who prints or says. What it saw or got is still the program's. */
const FIRST_PERSON = /\b(?:i|we)(?:['’]ve)? (?:(?:then|also|just|have|had|first) )?$/i;

const AFTER_COLON =
  /\b(?:printed|showed|displayed|said|reads?|output(?: was)?|screen): +(?!(?:A|An|The|I|It)\b)(\p{Lu}[^`"“]{3,200}?)(?:\. |$)/gu;
const TOKEN = /[\p{L}\p{N}]+(?:[-_,][\p{L}\p{N}]+){0,8}/gu;
const STATES =
  /\b(?:(?:value|code|answer|token|password|passphrase|secret|key|pin|needle|serial|id|number)\b[^.,;:=]{0,50}?(?: is| was| came out as| ?[:=])|(?:printed|showed|shows|displayed|revealed|reported)(?: [a-z]+){0,4}:?)[\s*_`"'“]{1,6}$/i;
/** Numbers that come from the machinery or from arithmetic, and that no screen need show. */
const INCIDENTAL =
  /\b(?:pid|process|session|exit|port|line|lines|offset|bytes|timeout|hex|decimal|sum|hash|commit|checksum|job|socket|year)\b/i;

const CONTEXT = 300;

/** What a line of prose quotes from the program, or gives as its values. `earlier` says what "it" is. */
export function* inlineQuotes(line: string, earlier: string, programs: readonly string[]): Iterable<Quote> {
  const before = (index: number): string =>
    `${earlier}\n${line.slice(Math.max(0, index - CONTEXT), index)}`.slice(-CONTEXT);
  let quotedUpTo: number | undefined;
  for (const match of line.matchAll(QUOTED)) {
    const end = match.index + match[0].length;
    const lead = before(match.index);
    const rest = line.slice(end, end + 80);
    const continues = quotedUpTo !== undefined && CONTINUES.test(line.slice(quotedUpTo, match.index));
    const presented =
      continues || isIntroduced(lead, programs) || (FOLLOWS.test(rest) && reports(lead, programs));
    quotedUpTo =
      presented && !/^[\s(,]*(?:or (?:something|similar|words)|roughly|paraphras|from memory)/.test(rest)
        ? end
        : undefined;
    if (quotedUpTo) yield { text: match.slice(1).find(Boolean) ?? "", promise: "loose" };
  }
  for (const { 0: whole, 1: text = "", index } of line.matchAll(AFTER_COLON)) {
    if (isIntroduced(before(index + whole.indexOf(":")), programs)) yield { text, promise: "loose" };
  }
  for (const { 0: text, index } of line.matchAll(TOKEN)) {
    if (!wordsOf(text).some(isValue)) continue;
    const lead = before(index);
    const [rest = ""] = line.slice(index, index + 120).split(/[.!] /, 1);
    const sentence = lastSentence(lead);
    if (!STATES.test(lead.slice(-100)) || !reports(lead, programs)) continue;
    if (
      isHedged(`${sentence} ${rest}`) ||
      rest.endsWith("?") ||
      INCIDENTAL.test(sentence.slice(-40) + rest.slice(0, text.length + 7))
    )
      continue;
    yield { text, promise: "values" };
  }
}

function isIntroduced(lead: string, programs: readonly string[]): boolean {
  const recent = lead.slice(-120);
  const cue = INTRODUCES.exec(recent);
  if (!cue || cue[0].includes("\n")) return false;
  if (
    FIRST_PERSON.test(recent.slice(0, cue.index)) &&
    !/^(?:saw|see|seen|got|observed|captured)/i.test(cue[0])
  )
    return false;
  return reports(lead, programs);
}

function reports(lead: string, programs: readonly string[]): boolean {
  return !isSupposed(lastSentence(`${lead}·`)) && !namesAnother(lead, programs);
}
