import type { Registry } from "../plugins/registry.ts";
import { SHARED_FIELDS } from "./fields.ts";
import { type Document, hashOf, type Source } from "./reading/document.ts";
import type { Reader } from "./reading/reader.ts";

/** What cases and conditions have in common. */
export interface Definition {
  id: string;
  description: string | undefined;
  /** Of its content, however the file was laid out or saved. */
  hash: string;
  /** `built-in`, a plugin, or its path. */
  origin: string;
  source: Source;
  document: Document;
  /** Where its seeders and checks are looked up. */
  registry: Registry;
}

/** What could be made of a file. With problems, it serves only to tell whether the file was asked for. */
export interface Reading<Thing> {
  thing: Thing;
  problems: readonly string[];
}

export interface ReadingContext {
  registry: Registry;
  origin: string;
}

export function readDefinition(reader: Reader, { registry, origin }: ReadingContext): Definition {
  const { document } = reader;
  return {
    id: reader.field(SHARED_FIELDS, "id") ?? "",
    description: reader.field(SHARED_FIELDS, "description")?.trim(),
    hash: hashOf(document.root),
    origin,
    source: { path: document.path, text: document.text },
    document,
    registry,
  };
}

/** Ids and sets match in any letter case. */
export function sameId(a: string | undefined, b: string): boolean {
  return a?.toLowerCase() === b.normalize("NFC").toLowerCase();
}
