import { createConsola, type LogObject } from "consola/core";
import { colors } from "consola/utils";
import type { Catalog } from "../cases/catalog.ts";
import { inert } from "../text/inert.ts";

const LABELS: Partial<Record<LogObject["type"], string>> = {
  error: `${colors.red("error")} `,
  warn: `${colors.yellow("warning")} `,
};

/** Progress and logs, on stderr. A line may hold an agent's text, so each is made inert. */
export const log = createConsola({
  level: 3,
  throttle: 0,
  reporters: [
    { log: ({ type, args }) => process.stderr.write(`${LABELS[type] ?? ""}${inert(args.join(" "))}\n`) },
  ],
});

/** A broken file that nothing asked for does not stop a command, but is not passed over in silence. */
export function warnOfRefused({ refused }: Catalog): void {
  for (const { problems } of refused) log.warn(`left out: ${problems[0]}`);
}
