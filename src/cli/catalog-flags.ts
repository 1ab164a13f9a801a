import { type Catalog, loadCatalog } from "../cases/catalog.ts";
import { unknownName } from "../text/suggest.ts";
import { UsageError } from "../usage-error.ts";
import { RUN_FLAGS, withConfig } from "./run-flags.ts";

export const PLUGIN_FLAG = { plugin: RUN_FLAGS.plugin };

/** What a run from this folder would know of. */
export function catalogFrom({ plugin = [] }: { plugin?: string[] }): Promise<Catalog> {
  return loadCatalog({ cwd: process.cwd(), plugins: [...(withConfig({}).plugin ?? []), ...plugin] });
}

/** An operand that is one of a few words, in the singular or the plural. */
export function chosen<Word extends string>(what: string, typed: string, words: readonly Word[]): Word {
  const singular = (word: string): string => word.replace(/s$/, "");
  const found = words.find((word) => singular(word) === singular(typed));
  if (!found) throw new UsageError(unknownName(what, typed, words));
  return found;
}
