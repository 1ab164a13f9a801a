/** A stretch of a message in one Markdown form. Only `prose` is a single line. */
export interface Block {
  form: "fence" | "indent" | "quote" | "table" | "list" | "prose";
  lines: string[];
  /** What follows a fence's opening marks. */
  language?: string;
  /** Whether a blank line comes before it. */
  afterGap?: boolean;
}

const FENCE = /^[\s>]*(?:[-*] |\d+\. )?(`{3,}|~{3,}|<pre>)([^`]*)$/;
/** A fence that opens at the end of a sentence. */
const LATE_FENCE = /^([^`]*: ?)(```\w*)$/gm;

const FORMS = [
  ["quote", /^\s*>(?!>>)/],
  ["list", /^\s*(?:[-*•+]|\d{1,2}[.)]) /],
  ["table", /^\s*\|/],
  ["indent", /^(?: {2}|\t)/],
] as const;

/** Splits a message by form. It is more lenient than Markdown, as the models that write it are. */
export function blocksOf(message: string): Block[] {
  const blocks: Block[] = [];
  let closing: string | undefined;
  let gap = false;
  for (const line of message.split(/\r?\n/).flatMap(splitLateFence)) {
    const last = blocks.at(-1);
    if (closing) {
      if (line.includes(closing) && /^[\s>`~]*$|<\/pre>|```$/.test(line)) closing = undefined;
      else last?.lines.push(line);
      continue;
    }
    const [, marks, language] = FENCE.exec(line.slice(0, 200)) ?? [];
    if (marks) {
      closing = marks === "<pre>" ? "</pre>" : marks;
      blocks.push({ form: "fence", lines: [], language: language?.trim().toLowerCase() });
    } else if (/\S/.test(line)) {
      const form = formOf(line, last, gap);
      if (form !== "prose" && form === last?.form) last.lines.push(line);
      else blocks.push({ form, lines: [line], afterGap: gap });
    }
    gap = !/\S/.test(line);
  }
  return blocks;
}

function splitLateFence(line: string): string[] {
  return line.includes("```") && line.length < 1000 ? line.replace(LATE_FENCE, "$1\n$2").split("\n") : [line];
}

function formOf(line: string, last: Block | undefined, gap: boolean): Block["form"] {
  // A screen has marks of its own, such as a menu's numbers or pdb's ">".
  if (last?.form === "indent" && !gap && /^(?: {2}|\t)/.test(line)) return "indent";
  const form = FORMS.find(([, mark]) => mark.test(line))?.[0] ?? "prose";
  if (form === "quote" && /^ {4}/.test(line)) return "indent";
  const continuesItem =
    form === "indent" && last?.form === "list" && !last.lines.at(-1)?.trimEnd().endsWith(":");
  return continuesItem ? "list" : form;
}
