const WIDTH = 120;

/** The start of a text, in quotes and on one line, for a verdict's reason. */
export function excerpt(text: string): string {
  return JSON.stringify(text.length > WIDTH ? `${text.slice(0, WIDTH).toWellFormed()}…` : text);
}
