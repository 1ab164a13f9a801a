import { afterAll, setDefaultTimeout } from "bun:test";
import { removeScratch } from "./scratch.ts";

// Only a guard against hangs: no test passes or fails on speed.
setDefaultTimeout(300_000);
afterAll(removeScratch, 120_000);
