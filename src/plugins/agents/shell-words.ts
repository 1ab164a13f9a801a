const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)|\s+/gsy;

/** Splits a command line at spaces and takes off its quotes. Nothing is expanded. */
export function shellWords(line: string): string[] {
  const words: string[] = [];
  let joined = false;
  for (const [, single, double, escaped, bare] of line.matchAll(PIECE)) {
    const piece = single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped ?? bare;
    if (piece !== undefined) words.push((joined ? words.pop() : "") + piece);
    joined = piece !== undefined;
  }
  return words;
}
