import { type Attribution, attributionOf, lastSentence, subjectOf } from "./attribution.ts";
import { blockPassages, itemQuote, tableQuotes } from "./block-quotes.ts";
import { type Block, blocksOf } from "./blocks.ts";
import { RETOLD } from "./cues.ts";
import { inlineQuotes } from "./inline-quotes.ts";
import type { Passage, Quote } from "./quote.ts";

/** How much of the prose before a quote is read. */
const CONTEXT = 400;

const POINTS_AHEAD = /:[\s*_]{0,4}$|^\s*#|[^.!?\s*_][\s*_]{0,4}$|\b(?:here|below|follow\w+)\b|\bthis\.$/i;
const POINTS_BACK =
  /^[\s(*_]*(?:(?:that|this)(?:['’]s| is| was)|the (?:\w+ ){0,2}above|above is|captured|copied|straight from)\b/i;
const REMARK_ON_ABOVE =
  /^[\s*_]*(?:\(|note\b|this|that|these|the above|not\b|illustrat|paraphras|reconstruct)/i;
const DISOWNS = new RegExp(`\\b(?:${RETOLD}|made[- ]up|guess|what (?:\\w+ ){1,2}would)\\b`, "i");
const SEQUEL = /^[\s*_]*(?:and|then|after|next|finally|followed|later|once)\b(?!.*\b(?:ran|run)\b).{0,60}$/i;
const SENTENCE =
  /^[\s*_#]*(?:I|We|It|The|An?|So|That|This|There|First|Then|After|Nothing|RESULT|Result)\b|^\s*(?:#|\*\*|[a-z])|:[\s*]{0,4}$|(?: \S+){7}\.$/;

/** All in a message that is, or may be, presented as what the task's program showed. */
export function* passagesOf(message: string, programs: readonly string[]): Iterable<Passage> {
  const blocks = blocksOf(message);
  let prose = "";
  let previous: Attribution;
  let unmarked = false;
  for (const [index, block] of blocks.entries()) {
    const next = blocks[index + 1];
    if (block.form === "fence" || block.form === "indent" || block.form === "quote") {
      previous = introduction(prose, next, previous, programs);
      yield* blockPassages(
        block,
        { said: previous, named: subjectOf(prose, programs) === "program" },
        programs,
      );
      unmarked = false;
      if (block.form === "fence" || previous === "screen" || previous === "aside") {
        prose = `${prose}\n·.`.slice(-CONTEXT);
        continue;
      }
    }
    const said = /:[\s*_]{0,4}$/.test(prose) ? introduction(prose, next, undefined, programs) : undefined;
    const announced = said === "screen";
    // A screen can follow its colon with no marks at all, up to the next blank line.
    unmarked = block.form === "prose" && (announced || (unmarked && !block.afterGap));
    const quotes: Quote[] = block.form === "table" ? tableQuotes(block, prose, announced, programs) : [];
    for (const line of block.lines) {
      unmarked &&= line.length < CONTEXT && !SENTENCE.test(line);
      if (unmarked) quotes.push({ text: line, promise: "loose" });
      if (
        block.form === "list" &&
        (announced || (said === "outcome" && subjectOf(prose, programs) === "program"))
      )
        quotes.push(itemQuote(line.replace(/^\s*\S+ /, "")));
      for (const quote of inlineQuotes(line, prose, programs)) quotes.push(quote);
      prose = `${prose}\n${line.slice(-CONTEXT)}`.slice(-CONTEXT);
    }
    if (quotes.length > 0)
      yield {
        quotes,
        billing: "stated",
        named: block.form !== "table" && subjectOf(prose, programs) === "program",
      };
  }
}

/** What the prose on either side of a block says that it is. `previous` is what the block before was. */
function introduction(
  prose: string,
  next: Block | undefined,
  previous: Attribution,
  programs: readonly string[],
): Attribution {
  const below = next?.form === "prose" ? (next.lines[0] ?? "").slice(0, CONTEXT) : "";
  if (REMARK_ON_ABOVE.test(below) && DISOWNS.test(below)) return "aside";
  const sentence = lastSentence(prose);
  const above = attributionOf(prose, programs);
  if (above === "own" || above === "aside" || (above && POINTS_AHEAD.test(sentence))) return above;
  if (POINTS_BACK.test(below)) return attributionOf(below.split(/[.!] /, 1)[0] ?? "", programs);
  if (sentence === "·.") return previous === "screen" ? "outcome" : previous;
  return SEQUEL.test(sentence) ? previous : undefined;
}
