import { type Credentials, type HostContext, UsageError } from "agency";
import { missingKey, pickCredentials } from "../credentials.ts";

export function codexCredentials({ env }: HostContext): Credentials {
  const key = apiKeyOf(env);
  if (!key && env.CODEX_ACCESS_TOKEN) return pickCredentials(env, { secrets: ["CODEX_ACCESS_TOKEN"] });
  if (!key) {
    const advice = "Set OPENAI_API_KEY or CODEX_API_KEY, or CODEX_ACCESS_TOKEN for a ChatGPT workspace";
    throw missingKey(env, "codex", advice, ".codex/auth.json");
  }
  // It is written to Codex's config, which is stored with the run.
  if (env.OPENAI_BASE_URL && !/^https?:\/\/[^\s@?]+$/.test(env.OPENAI_BASE_URL)) {
    throw new UsageError("OPENAI_BASE_URL must be like https://host/v1, with no password or query in it");
  }
  return pickCredentials(
    { ...env, CODEX_API_KEY: key },
    { secrets: ["CODEX_API_KEY"], settings: ["OPENAI_ORGANIZATION", "OPENAI_PROJECT"] },
  );
}

export function apiKeyOf(env: HostContext["env"]): string | undefined {
  return env.CODEX_API_KEY || env.OPENAI_API_KEY;
}
