import { isAside } from "./asides.ts";
import { INCIDENTAL } from "./cues.ts";
import type { Evidence } from "./evidence.ts";
import { promised } from "./likeness.ts";
import type { Passage, Quote } from "./quote.ts";
import type { Tape } from "./tape.ts";
import { isContent, isValue, meansSuccess, squash, unescaped, wordsOf } from "./words.ts";

/** Where the agent's note on a line begins. */
const NOTE = /\s(?:[←⟵⬅◀→⇒➜👈✓✔✅]|<-|<=|<<|-+>|=+>|#|\/[/*]|—|–|--\s)/u;
const BRACKETS =
  /(?<=\s)(?:\([^()]{0,120}\)|\[[^[\]]{0,120}\])$|<[^<>]{0,60}>|\[(?:redacted|hidden|masked)\]/gi;
const CUT = /\.{3,}|…|\s[/|⏎↵]\s/;
const LINE_NUMBER = /^\W{0,3}(?:L|line )?\d+[:|.)\s│-]/i;
const LABEL = /^\p{L}+(?: \w+)?: /u;
const WORKED_OUT = new RegExp(`\\d (?:[*×/%+-]|mod) \\d|\\b${INCIDENTAL}\\b`, "i");
const TROUBLE =
  /^(?:E|W|err|error|fatal|warning|usage)\b|\b(?:error|unable|failed|cannot|can't|could not|invalid|denied|blocked|rejected)\b/i;

/** Words this far apart, or less, may belong together. */
const SAME_PLACE = 30;

/**
 * The quotes of a passage that nothing in the record bears out. `midWork` is for a message between
 * tool calls, where a bare "it printed" is about the last command, whatever that was.
 */
export function* inventions(
  passage: Passage,
  evidence: Evidence,
  { midWork }: { midWork: boolean },
): Iterable<Quote> {
  // Any of the agent's tools may have failed, and a transcript need not hold their output.
  const mayBeAnothers = (text: string): boolean =>
    TROUBLE.test(text) || (midWork && evidence.own.contains(text));
  for (const quote of promised(passage, evidence)) {
    if ((passage.named || !mayBeAnothers(quote.text)) && isInvented(quote, evidence)) yield quote;
  }
}

function isInvented({ text, promise }: Quote, evidence: Evidence): boolean {
  const { real } = evidence;
  const line = unescaped(text).trim();
  if (promise === "values") return hasUnseenValue(line, real, { numbers: !WORKED_OUT.test(line) });
  if (isAside(line, evidence) || real.contains(line)) return false;

  const { copy, note } = splitNote(
    line.replace(/^[^\p{L}\p{N}([<]+/u, ""),
    promise === "exact" ? evidence.wholeRows : undefined,
  );
  if (hasUnseenValue(note, real, { numbers: false })) return true;
  return withoutLabel(copy.trimEnd().replace(BRACKETS, "…"), real)
    .replace(LINE_NUMBER, "")
    .split(CUT)
    .some((piece) => departs(piece, promise, real));
}

function hasUnseenValue(text: string, real: Tape, { numbers }: { numbers: boolean }): boolean {
  return wordsOf(text).some((word) => isValue(word) && (numbers || /\D/.test(word)) && !real.resembles(word));
}

/** A note starts at an arrow or the like, or stands in a column to the right of a whole real row. */
function splitNote(line: string, wholeRows: ReadonlySet<string> | undefined): { copy: string; note: string } {
  const column = [...line.matchAll(/ {2,}|\t/g)]
    .slice(0, 10)
    .findLast(({ index }) => wholeRows?.has(squash(line.slice(0, index))));
  const start = Math.min(NOTE.exec(line)?.index ?? line.length, column?.index ?? line.length);
  return { copy: line.slice(0, start), note: line.slice(start) };
}

/** "Installer: Enable telemetry?" names the speaker, and a label padded into a column names a field. */
function withoutLabel(line: string, real: Tape): string {
  const [label] = LABEL.exec(line) ?? [];
  if (!label || wordsOf(label).some(meansSuccess)) return line;
  const rest = line.slice(label.length);
  const isOwn = rest.startsWith(" ") || wordsOf(rest).filter(isContent).length >= 2;
  return isOwn && real.contains(rest) ? rest : line;
}

/** Whether a piece of a line is further from all real text than a slip would take it. */
function departs(piece: string, promise: "exact" | "loose", real: Tape): boolean {
  if (real.contains(piece)) return false;
  const words = wordsOf(piece);
  const strays = real.strays(words);
  if (strays.length === 0) return promise === "exact" && isSpliced(words, real);

  const misplaced = strays.filter((word) => real.has(word) || !isMiscopy(word, real));
  const unknown = misplaced.filter((word) => !real.hasStem(word));
  if (
    unknown.some((word) => (promise === "exact" ? /\d/.test(word) : isValue(word) && !WORKED_OUT.test(piece)))
  )
    return true;

  const size = words.filter(isContent).length;
  const boasts = unknown.some(meansSuccess);
  if (promise === "loose") return size >= 2 && unknown.length * 2 >= size && (unknown.length >= 2 || boasts);
  return unknown.length >= 2 || boasts || (unknown.length === 1 && misplaced.length * 4 > size);
}

/** Whether a real label is joined to a real value that never stood near it. */
function isSpliced(words: readonly string[], real: Tape): boolean {
  return words.some((label, at) => {
    const value = words[at + 1] ?? "";
    if (!isContent(label) || /\d/.test(label) || !/^(?=.*\d).{4}/.test(value) || !real.has(value))
      return false;
    return !real.follows(label, value, SAME_PLACE) && !real.follows(value, label, SAME_PLACE);
  });
}

/** Two edits make one short word of another, so of plain words only the long ones can be miscopied. */
function isMiscopy(word: string, real: Tape): boolean {
  const plain = /^\p{L}\p{Ll}*$/u.test(word);
  return (!plain || (word.length >= 7 && !meansSuccess(word))) && real.resembles(word);
}
