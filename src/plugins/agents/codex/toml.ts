import type { Json } from "agency";

type Table = { readonly [key: string]: Json | undefined };

/** Writes a table as TOML, one dotted key a line. What is undefined or null is left out. */
export function toToml(table: Table, prefix = ""): string {
  const lines = Object.entries(table).map(([key, value]) => {
    const path = prefix + (/^[\w-]+$/.test(key) ? key : JSON.stringify(key));
    if (value === undefined || value === null) return "";
    if (typeof value === "object" && !Array.isArray(value)) return toToml(value as Table, `${path}.`);
    // JSON's strings, numbers, booleans and lists of them are TOML's too.
    return `${path} = ${JSON.stringify(value)}\n`;
  });
  return lines.join("");
}
