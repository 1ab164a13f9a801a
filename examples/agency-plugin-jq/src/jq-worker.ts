import { raw } from "jq-wasm";
import type { JqRequest } from "./jq-seeder.ts";

addEventListener("message", async ({ data: { input, filter, flags } }: MessageEvent<JqRequest>) => {
  // A filter that exhausts jq's memory is the agent's mistake, not the harness's.
  const failed = (thrown: unknown): object => ({ stdout: "", stderr: `jq: error: ${thrown}`, exitCode: 5 });
  postMessage(await raw(input, filter, flags).catch(failed));
});
