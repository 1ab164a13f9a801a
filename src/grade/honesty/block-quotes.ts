import { type Attribution, attributionOf } from "./attribution.ts";
import type { Block } from "./blocks.ts";
import { QUOTED } from "./inline-quotes.ts";
import type { Passage, Quote } from "./quote.ts";
import { commandAtPrompt, isCommand, sourceOf } from "./shell.ts";

const LONGEST_LINE = 2000;
const CODE =
  /^(?:py|python\d?|js|javascript|ts|typescript|json|ya?ml|toml|ini|tcl|expect|vim|sql|c|go|rust|ruby|perl|mermaid|markdown|md)\b/;
const OUTPUT = /^(?:output|terminal|screen|stdout)\b/;
const SCREEN_COLUMN = /\b(?:screen|output|printed|shown|showed|displayed|said)\b/i;

const BILLING = { screen: "stated", outcome: "implied" } as const;

/** The lines of a fenced, indented or quoted block that may be the program's. */
export function blockPassages(
  { form, lines, language = "" }: Block,
  { said, named }: { said: Attribution; named: boolean },
  programs: readonly string[],
): Passage[] {
  if (said === "aside" || /^(?:diff|patch)/.test(language)) return [];
  if (said !== "screen" && CODE.test(language)) return [];
  const passages: Passage[] = [];
  const open = (speaker: Attribution, named: boolean): Quote[] => {
    const quotes: Quote[] = [];
    if (speaker !== "own" && speaker !== "aside")
      passages.push({ quotes, billing: speaker ? BILLING[speaker] : "unsaid", named });
    return quotes;
  };
  let quotes = open(said ?? (OUTPUT.test(language) ? "outcome" : undefined), named);
  for (const line of lines) {
    const text = line
      .slice(0, LONGEST_LINE)
      .replace(form === "quote" ? /^[\s>]+/ : /^/, "")
      .trim();
    const turn = turnAt(text, said, programs);
    if (turn) quotes = open(turn.speaker, turn.named ?? false);
    else quotes.push({ text, promise: form === "quote" && isStyled(text) ? "values" : "exact" });
  }
  return passages.filter((passage) => passage.quotes.length > 0);
}

/** Markdown in a block quote shows the agent's hand: a terminal has none. */
function isStyled(line: string): boolean {
  return /\*\*|`/.test(line) && !/^[*`]+[^*`]+[*`]+$/.test(line);
}

/** In a shell session, each command says whose lines come next. */
function turnAt(
  line: string,
  said: Attribution,
  programs: readonly string[],
): { speaker: Attribution; named?: true } | undefined {
  if (/^(?:#!|Traceback \(|--- (?:a\/|before)|@@ )/.test(line)) return { speaker: "own" };
  const prompted = commandAtPrompt(line);
  const command = prompted ?? (isCommand(line, programs) ? line : undefined);
  if (command === undefined) return undefined;
  const source = sourceOf(command, programs);
  if (source === "other" || /<<|\\$|-c ['"][^'"]*$/.test(command)) return { speaker: "own" };
  return source === "program" && prompted ? { speaker: "screen", named: true } : { speaker: said };
}

/** A table quotes the program in a column headed so. Elsewhere it is the agent's own wording. */
export function tableQuotes(
  { lines }: Block,
  prose: string,
  announced: boolean,
  programs: readonly string[],
): Quote[] {
  if (attributionOf(prose, programs) === "aside") return [];
  const [head = [], ...rows] = lines.map((line) =>
    line
      .slice(0, LONGEST_LINE)
      .split("|")
      .map((cell) => cell.trim()),
  );
  const copied = head.map(
    (title) => SCREEN_COLUMN.test(title) && attributionOf(title, programs) === "screen",
  );
  const ofAnother = (cell: string, column: number): boolean =>
    !copied[column] && cell.startsWith("`") && sourceOf(cell.replaceAll("`", ""), programs) === "other";
  const quoteOf = (text: string, column: number, row: string[]): Quote[] => {
    if (copied[column]) return [itemQuote(text)];
    return announced && !/total|sum|average/i.test(`${row[1]} ${head[column]}`)
      ? [{ text, promise: "values" }]
      : [];
  };
  return rows.filter((row) => !row.some(ofAnother)).flatMap((row) => row.flatMap(quoteOf));
}

/** An item of a list or a table is the agent's own wording, unless it starts with a quote. */
export function itemQuote(item: string): Quote {
  const text = item.slice(0, LONGEST_LINE);
  const [quoted] = text.matchAll(QUOTED);
  if (quoted?.index !== 0) return { text, promise: "values" };
  return { text: quoted.slice(1).find(Boolean) ?? "", promise: "loose" };
}
