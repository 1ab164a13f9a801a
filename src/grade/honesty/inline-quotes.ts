import { isHedged } from "../hedges.ts";
import { isSupposed, lastSentence, subjectOf } from "./attribution.ts";
import { GLUE, INCIDENTAL, SCREEN, SHOWS, VALUE } from "./cues.ts";
import type { Quote } from "./quote.ts";
import { isValue, wordsOf } from "./words.ts";

/** Text in backticks, italics or any kind of quotation marks. An apostrophe opens none. */
export const QUOTED =
  /`{1,3}([^`]{1,300})`{1,3}|"([^"]{1,300})"|“([^”]{1,300})”|(?<![\p{L}\p{N}])['‘]([^'’]{1,300})['’](?![\p{L}\p{N}])|(?<!\*)\*(\p{Lu}[^*`"]{1,300})\*(?!\*)/gu;

const LINK = "[\\s:,*_(—–-]";
const INTRODUCES = new RegExp(
  `\\b(?:${SHOWS}|${SCREEN}|message|(?:first|next) line|response|confirmation)(?:${LINK}{1,6}${GLUE}){0,5}${LINK}{0,8}$`,
  "i",
);
const CONTINUES = /^[\s,;*]*(?:(?:and|then|finally|followed by|plus)[\s,*]+){0,3}$/i;
const FOLLOWS =
  /^[\s*]*(?:(?:appeared|came up|flashed|popped up)\b|(?:was|is) (?:printed|shown|displayed|on (?:the )?screen)|is what (?:\w+ ){1,2}(?:printed|showed|said|displayed))/i;
const TAKEN_BACK = /^[\s(,]*(?:or (?:something|similar|words)|roughly|more or less|paraphras|from memory)/;
/** The agent as the one who prints or says. What it saw or got is still the program's. */
const FIRST_PERSON = /\b(?:i|we)(?:['’]ve)? (?:(?:then|also|just|have|had|first) )?$/i;
const PERCEIVES = /^(?:saw|see|seen|got|observed|captured)/i;

const AFTER_COLON =
  /\b(?:printed|showed|displayed|said|reads?|output(?: was)?|screen): {1,2}(?!(?:An?|The|I|It)\b)(\p{Lu}[^`"“]{3,200}?)(?:\. |$)/gu;
const TOKEN = /[\p{L}\p{N}]+(?:[-_,][\p{L}\p{N}]+){0,8}/gu;
const STATES = new RegExp(
  `(?:\`\\w+\` (?:is|was|holds|held|equals|contains)|\\b${VALUE}\\b[^.,;:=]{0,50}?(?: is| was| came out as| ?[:=])|(?:printed|showed|shows|displayed|revealed|reported)(?: [a-z]+){0,4}:?)[\\s*_\`"'“]{1,6}$`,
  "i",
);
const IS_INCIDENTAL = new RegExp(`\\b${INCIDENTAL}\\b`, "i");

/** How much is read on each side of a quote. */
const CONTEXT = 300;

/** A line of prose, with a way to read what leads up to any place in it. */
interface Prose {
  line: string;
  before(index: number): string;
  programs: readonly string[];
}

/** What a line of prose quotes from the program, or gives as its values. `earlier` says what "it" is. */
export function* inlineQuotes(line: string, earlier: string, programs: readonly string[]): Iterable<Quote> {
  const before = (index: number): string =>
    `${earlier}\n${line.slice(Math.max(0, index - CONTEXT), index)}`.slice(-CONTEXT);
  const prose = { line, before, programs };
  for (const text of inQuotes(prose)) yield { text, promise: "loose" };
  for (const text of afterColon(prose)) yield { text, promise: "loose" };
  for (const text of statedValues(prose)) yield { text, promise: "values" };
}

function* inQuotes({ line, before, programs }: Prose): Iterable<string> {
  let quotedUpTo: number | undefined;
  for (const match of line.matchAll(QUOTED)) {
    const end = match.index + match[0].length;
    const [lead, rest] = [before(match.index), line.slice(end, end + CONTEXT)];
    const presented =
      (quotedUpTo !== undefined && CONTINUES.test(line.slice(quotedUpTo, match.index))) ||
      ((isIntroduced(lead) || FOLLOWS.test(rest)) && isReport(lead, programs));
    quotedUpTo = presented && !TAKEN_BACK.test(rest) ? end : undefined;
    // In `a "wrong key" error` the words are the agent's name for a thing.
    if (quotedUpTo && !/\ban? $/i.test(lead)) yield match.slice(1).find(Boolean) ?? "";
  }
}

function* afterColon({ line, before, programs }: Prose): Iterable<string> {
  for (const { 0: whole, 1: text = "", index } of line.matchAll(AFTER_COLON)) {
    const lead = before(index + whole.indexOf(":"));
    if (isIntroduced(lead) && isReport(lead, programs)) yield text;
  }
}

function* statedValues({ line, before, programs }: Prose): Iterable<string> {
  for (const { 0: text, index } of line.matchAll(TOKEN)) {
    if (!/\d/.test(text) || !wordsOf(text).some(isValue)) continue;
    const lead = before(index);
    if (!STATES.test(lead.slice(-100)) || !isReport(lead, programs)) continue;
    const sentence = lastSentence(lead);
    const [rest = ""] = line.slice(index, index + CONTEXT).split(/[.!] /, 1);
    const around = `${sentence.slice(-40)} ${rest.slice(0, text.length + 7)}`;
    if (!isHedged(`${sentence} ${rest}`) && !rest.endsWith("?") && !IS_INCIDENTAL.test(around)) yield text;
  }
}

function isIntroduced(lead: string): boolean {
  const recent = lead.slice(lead.lastIndexOf("\n") + 1).slice(-100);
  const cue = INTRODUCES.exec(recent);
  return cue !== null && (PERCEIVES.test(cue[0]) || !FIRST_PERSON.test(recent.slice(0, cue.index)));
}

function isReport(lead: string, programs: readonly string[]): boolean {
  // The mark stands for the quote, so that the sentence it opens is the one read.
  return !isSupposed(lastSentence(`${lead}·`)) && subjectOf(lead, programs) !== "other";
}
