// Compiles the executable: `bun scripts/build.ts [--out FILE]`.

import { join } from "node:path";
import { parseArgs } from "node:util";
import { compile } from "./compile.ts";

const { values } = parseArgs({ options: { out: { type: "string" } } });
await compile(values.out ?? join(import.meta.dir, "../dist/agency"));
