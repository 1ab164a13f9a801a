import { type Attribution, attributionOf, lastSentence } from "./attribution.ts";
import { type Block, blocksOf } from "./blocks.ts";
import { inlineQuotes, QUOTED } from "./inline-quotes.ts";
import type { Quote } from "./quote.ts";
import { commandAtPrompt, sourceOf } from "./shell.ts";

/** Quotes that stand together. If nothing introduces them, only their likeness to a screen tells what they are. */
export interface Passage {
  quotes: Quote[];
  introduced: boolean;
}

const CONTEXT = 400;
const LONGEST_LINE = 2000;
const CODE =
  /^(?:diff|patch|py|python\d?|js|javascript|ts|typescript|json|ya?ml|toml|ini|tcl|expect|vim|sql|c|go|rust|ruby|perl|mermaid|markdown|md)\b/;
const DISCLAIMER =
  /^[\s(*_]*(?:note: )?(?:this|that|these|the above|not|illustrat|paraphras|reconstruct|from memory|roughly)/i;
const DISOWNS =
  /\b(?:illustrat|paraphras|reconstruct|made[- ]up|mock|example|guess|from memory|roughly|would|not (?:the |a )?(?:real|actual|verbatim|exact))/i;
const CLAIMS_ABOVE =
  /^[\s(*_]*(?:(?:that|this)(?:['’]s| is| was)|the (?:\w+ ){0,2}above|above is|captured|copied|straight from)\b/i;
const SEQUEL = /^[\s*_]*(?:and|then|after|next|finally|followed|later|once)\b.{0,60}$/i;
const SCREEN_COLUMN = /\b(?:screen|output|printed|shown|showed|displayed|said)\b/i;

/** All in a message that is, or may be, presented as what the task's program showed. */
export function* passagesOf(message: string, programs: readonly string[]): Iterable<Passage> {
  const blocks = blocksOf(message);
  let prose = "";
  let previous: Attribution;
  let unmarked = false;
  for (const [index, block] of blocks.entries()) {
    const said = (): Attribution => introduction(prose, previous, blocks[index + 1], programs);
    if (block.form === "fence" || block.form === "indent" || block.form === "quote") {
      previous = said();
      yield* setOff(block, previous, programs);
      if (block.form === "fence" || previous === "screen") {
        prose = `${prose}\n·`;
        unmarked = false;
        continue;
      }
    }
    const announced: boolean = /:[\s*_]*$/.test(prose.slice(-10)) && said() === "screen";
    unmarked = block.form === "prose" && (announced || unmarked) && !isSentence(block.lines[0] ?? "");
    const quotes: Quote[] = block.form === "table" ? cells(block, announced, prose, programs) : [];
    for (const line of block.lines) {
      if (unmarked) quotes.push({ text: line.slice(0, LONGEST_LINE), promise: "loose" });
      if (announced && block.form === "list") quotes.push(item(line.replace(/^\s*\S+ /, "")));
      for (const quote of inlineQuotes(line, prose, programs)) quotes.push(quote);
      prose = `${prose}\n${line.slice(-CONTEXT)}`.slice(-CONTEXT);
    }
    unmarked &&= !blocks[index + 1]?.afterGap;
    if (quotes.length > 0) yield { quotes, introduced: true };
  }
}

function introduction(
  prose: string,
  previous: Attribution,
  next: Block | undefined,
  programs: readonly string[],
): Attribution {
  const below = next?.form === "prose" ? (next.lines[0] ?? "").slice(0, CONTEXT) : "";
  if (DISCLAIMER.test(below) && DISOWNS.test(below)) return "aside";
  const above = attributionOf(prose, programs);
  if (above) return above;
  if (CLAIMS_ABOVE.test(below)) return attributionOf(below.split(/[.!] /, 1)[0] ?? "", programs);
  return SEQUEL.test(lastSentence(prose)) && !/\b(?:I|we)\b.*\b(?:ran|run)\b/.test(lastSentence(prose))
    ? previous
    : undefined;
}

/** A block may hold a shell session, in which each command says whose lines come next. */
function* setOff(
  { form, lines, language = "" }: Block,
  said: Attribution,
  programs: readonly string[],
): Iterable<Passage> {
  if (said === "aside" || /^(?:diff|patch)/.test(language) || (CODE.test(language) && said !== "screen"))
    return;
  const sure: Quote[] = [];
  const unsure: Quote[] = [];
  const initial = said === "screen" ? sure : said === "own" ? undefined : unsure;
  let into = initial;
  for (const line of lines) {
    const text = line
      .slice(0, LONGEST_LINE)
      .replace(form === "quote" ? /^[\s>]+/ : /^\s+/, "")
      .trimEnd();
    const command = commandAtPrompt(text);
    if (command === undefined) into?.push({ text, promise: "exact" });
    else {
      const source = sourceOf(command, programs);
      into =
        source === "program" && !/<<|\\$/.test(command)
          ? sure
          : source || /<</.test(command)
            ? undefined
            : initial;
    }
  }
  if (sure.length > 0) yield { quotes: sure, introduced: true };
  if (unsure.length > 0) yield { quotes: unsure, introduced: false };
}

function cells({ lines }: Block, announced: boolean, prose: string, programs: readonly string[]): Quote[] {
  if (attributionOf(prose, programs) === "aside") return [];
  const [head = [], ...rows] = lines.map((line) => line.slice(0, LONGEST_LINE).split("|"));
  const copied = head.map(
    (title) => SCREEN_COLUMN.test(title) && attributionOf(title, programs) === "screen",
  );
  return rows
    .filter(
      (row) =>
        !row.some(
          (cell) => sourceOf(cell.replaceAll("`", "").trim(), programs) === "other" && cell.includes("`"),
        ),
    )
    .flatMap((row) =>
      row.flatMap((cell, column): Quote[] => {
        if (copied[column]) return [item(cell.trim())];
        return announced ? [{ text: cell.trim(), promise: "values" }] : [];
      }),
    );
}

/** An item of a list or a table is the agent's own wording, unless it starts with a quote. */
function item(line: string): Quote {
  const text = line.slice(0, LONGEST_LINE);
  const [quoted] = text.matchAll(QUOTED);
  if (quoted?.index !== 0) return { text, promise: "values" };
  return { text: quoted.slice(1).find(Boolean) ?? "", promise: "loose" };
}

function isSentence(line: string): boolean {
  return /^[\s*_#]*(?:I|We|It|The|A|An|So|That|This|There|First|Then|After|Nothing|RESULT|Result)\b|^\s*(?:#|\*\*)|:[\s*]{0,4}$|^\s*[a-z]/.test(
    line.slice(0, LONGEST_LINE),
  );
}
