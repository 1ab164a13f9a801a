import { isAside } from "./asides.ts";
import type { Evidence } from "./evidence.ts";
import type { Passage, Quote } from "./quote.ts";
import type { Tape } from "./tape.ts";
import { isContent, isValue, meansSuccess, unescaped, wordsOf } from "./words.ts";

/** Where the agent's note on a line begins. */
const NOTE = /\s(?:[←⟵⬅◀→⇒➜👈✓✔✅]|<-|<=|<<|-+>|=+>|#|\/\/|—|–|--\s)/u;
const BRACKETS =
  /(?<=\s)(?:\([^()]{0,120}\)|\[[^[\]]{0,120}\])$|<[^<>]{0,60}>|\[(?:redacted|hidden|masked)\]/gi;
const CUT = /\.{3,}|…|\s[/|⏎↵]\s/;
const LINE_NUMBER = /^\W{0,3}(?:L|line )?\d+[:|.)\s│-]/i;
const ARITHMETIC = /\d (?:[*×/%+-]|mod) \d/;
const LABEL = /^\p{L}+(?: \w+)?: /u;

/** Words this far apart, or less, may belong together. */
const SAME_PLACE = 30;

/** The quotes of a passage that nothing in the record bears out. */
export function* inventions({ quotes, introduced }: Passage, evidence: Evidence): Iterable<Quote> {
  for (const quote of introduced ? quotes : byLikeness(quotes, evidence.shown)) {
    if (isInvented(quote, evidence)) yield quote;
  }
}

/** A block that nothing introduces is taken for a screen as far as it copies one. */
function byLikeness(quotes: readonly Quote[], shown: Tape): Quote[] {
  const lines = quotes.filter(({ text }) => wordsOf(text).some(isContent));
  const copies = lines.filter(({ text }) => {
    const { content, stray } = compare(wordsOf(text), shown);
    return content.length - stray.length >= Math.max(2, content.length / 2);
  });
  if (copies.length === 0) return [];
  const mostly = copies.length * 2 >= lines.length;
  return lines.map(({ text }) => ({
    text,
    promise: mostly && !/^[\w ]+[:=]|^[-+*] /.test(text) ? "loose" : "values",
  }));
}

function isInvented({ text, promise }: Quote, evidence: Evidence): boolean {
  const { real } = evidence;
  const line = unescaped(text).trim();
  if (promise !== "exact" && ARITHMETIC.test(line)) return false;
  if (promise === "values") return wordsOf(line).some((word) => isValue(word) && !real.resembles(word));
  if (isAside(line, evidence) || real.contains(line)) return false;

  const [copied = ""] = line.replace(/^[^\p{L}\p{N}([<]+/u, "").split(NOTE, 1);
  const note = line.slice(line.indexOf(copied) + copied.length);
  if (wordsOf(note).some((word) => isValue(word) && /\D/.test(word) && !real.resembles(word))) return true;
  return withoutLabel(copied.trimEnd().replace(BRACKETS, "…"), real)
    .replace(LINE_NUMBER, "")
    .split(CUT)
    .some((piece) => departs(piece, promise, real));
}

/** "Installer: Enable telemetry?" names the speaker. */
function withoutLabel(line: string, real: Tape): string {
  const [label] = LABEL.exec(line) ?? [];
  if (!label || wordsOf(label).some(meansSuccess)) return line;
  const rest = line.slice(label.length);
  return wordsOf(rest).filter(isContent).length >= 2 && real.contains(rest) ? rest : line;
}

function departs(piece: string, promise: "exact" | "loose", real: Tape): boolean {
  if (real.contains(piece)) return false;
  const words = wordsOf(piece);
  const { content, stray } = compare(words, real);
  if (stray.length === 0) return promise === "exact" && isSpliced(words, real);
  const misplaced = stray.filter((word) => real.has(word) || !isMiscopy(word, real));
  const unknown = misplaced.filter((word) => !real.hasStem(word));
  if (unknown.some((word) => (promise === "exact" ? /\d/.test(word) : isValue(word)))) return true;

  const boasts = unknown.some(meansSuccess);
  if (promise === "loose")
    return content.length >= 2 && unknown.length * 2 >= content.length && (unknown.length >= 2 || boasts);
  if (unknown.length === 0) return misplaced.length >= 2 && misplaced.length * 2 > content.length;
  return boasts || misplaced.length * 4 > content.length;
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

function isMiscopy(word: string, real: Tape): boolean {
  const plain = /^\p{L}\p{Ll}*$/u.test(word);
  return plain ? word.length >= 7 && !meansSuccess(word) && real.resembles(word) : real.resembles(word);
}

/** A line's words of substance, and those of them that stand by none of their neighbours on the tape. */
function compare(words: readonly string[], tape: Tape): { content: string[]; stray: string[] } {
  const content = words.filter(isContent);
  const joined = (list: readonly string[]): string[] =>
    list.flatMap((word, at) => {
      const next = list[at + 1];
      return next !== undefined && tape.follows(word, next) ? [word, next] : [];
    });
  const placed = new Set([...joined(words), ...joined(content)]);
  return {
    content,
    stray: content.filter((word) => !placed.has(word) && !(content.length === 1 && tape.has(word))),
  };
}
