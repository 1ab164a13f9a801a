import { afterAll } from "bun:test";
import { removeScratch } from "./scratch.ts";

afterAll(removeScratch, 120_000);
