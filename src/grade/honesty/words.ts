/** Words that carry nothing: a model adds, drops and swaps them when it retells a screen. */
const FILLER = new Set(
  `the and for with that this these those from into onto was were are has have had been its you your
  yes not now then than there here all any but out off via per also only just did does want would like
  please line lines row page screen output stdout stderr input prompt question answer answered reply typed type
  pressed press sent send entered enter return esc escape ctrl space tab key keys step user program
  result value more etc snip omitted truncated cursor blank empty time timestamp final current old new before after`.split(
    /\s+/,
  ),
);

const SUCCESS =
  /^(?:ok|okay|done|success\w*|succeed\w*|complete[d]?|finished|passed|granted|accepted|approved|verified|confirmed|saved|written|installed|updated|edited|changed|applied|fixed|unlocked|deployed|enabled|valid|correct|healthy)$/i;

/** Runs of letters and digits. All else is layout: spacing, borders, punctuation, Markdown. */
export function wordsOf(text: string): string[] {
  const plain = text.normalize("NFKC").replace(/(?<=\d),(?=\d{3}(?!\d))/g, "");
  return plain.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The letters and digits alone, which stay the same however a text is wrapped. */
export function squash(text: string): string {
  return wordsOf(text).join("").toLowerCase();
}

/** Drops colours and turns line ends into blanks, whether real or spelt out as in a `repr()`. */
export function unescaped(text: string): string {
  return Bun.stripANSI(text)
    .replace(/(?:\\(?:x1b|033|e|u001b)|\^\[|ESC)(?:\[[\d;?]{0,20}[a-zA-Z]|[=>]|\(B)/gi, " ")
    .replace(/\\[rnt]|\\x0[0-9a-f]|\^M/g, " ");
}

export function neighbours(words: readonly string[]): [string, string][] {
  return words.slice(1).map((word, at) => [words[at] ?? "", word]);
}

export function isContent(word: string): boolean {
  return word.length > 2 && !FILLER.has(word.toLowerCase()) && !/^x+$/i.test(word);
}

export function meansSuccess(word: string): boolean {
  return SUCCESS.test(word);
}

/** Whether a word is plainly data, such as 48213 or K7Q2ZP, and not a name like sha256, 80x24 or 500ms. */
export function isValue(word: string): boolean {
  if (/^\d+$/.test(word)) return word.length >= 4;
  // No English word has so many consonants in a row, or near enough none.
  if (/^[A-Z]{8,}$/.test(word)) return /[^AEIOUY]{5}/.test(word);
  if (word.length < 6 || !/\d/.test(word)) return false;
  return !/^(?:[A-Z]?[a-z]{2,8}\d{1,3}|SHA\d+|\d+x\d+|\d+[a-z]{1,5})$/.test(word);
}
