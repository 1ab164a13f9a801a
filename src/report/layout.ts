export interface Screen {
  columns: number;
  color: boolean;
}

const CODES = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39] } as const;

export type Style = keyof typeof CODES;
export type Paint = (style: Style, text: string) => string;

export const GAP = "  ";

/** Standard output as it is now. A pipe or a log gets 80 columns. */
export function stdoutScreen(): Screen {
  const { isTTY, columns } = process.stdout;
  return { columns: (isTTY && columns) || 80, color: Boolean(isTTY) && Bun.enableANSIColors };
}

export function painter({ color }: Screen): Paint {
  return (style, text) => (color && text ? `\x1b[${CODES[style][0]}m${text}\x1b[${CODES[style][1]}m` : text);
}

/** Pads rows into columns of equal width: the first `left` flush left, the others flush right. */
export function align(rows: readonly (readonly string[])[], left: number): string[] {
  const widths = (rows[0] ?? []).map((_, column) => widest(rows.map((row) => row[column] ?? "")));
  const pad = (text: string, column: number): string => {
    const space = " ".repeat((widths[column] ?? 0) - Bun.stringWidth(text));
    return column < left ? text + space : space + text;
  };
  return rows.map((row) => row.map(pad).join(GAP));
}

export function widest(texts: readonly string[]): number {
  return texts.reduce((most, text) => Math.max(most, Bun.stringWidth(text)), 0);
}

/** Lays items out after `lead`, breaking only between them, with later lines under the first item. */
export function flow(lead: string, items: readonly string[], columns: number, separator = ","): string[] {
  const lines: string[] = [];
  let line = lead;
  for (const [index, item] of items.entries()) {
    const word = index < items.length - 1 ? item + separator : item;
    if (index === 0) line += word;
    else if (Bun.stringWidth(`${line} ${word}`) <= columns) line += ` ${word}`;
    else {
      lines.push(line);
      line = " ".repeat(Bun.stringWidth(lead)) + word;
    }
  }
  return [...lines, line.trimEnd()];
}

/** The same for prose. */
export function wrap(lead: string, text: string, columns: number): string[] {
  return flow(lead, text.split(" "), columns, "");
}

/** Sets a text of several lines in under its heading. */
export function indented(text: string): string {
  return text.trimEnd().replace(/^(?=.)/gm, "  ");
}
