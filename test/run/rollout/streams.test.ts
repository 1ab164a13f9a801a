import { expect, test } from "bun:test";
import fc from "fast-check";
import { HEAD_BYTES, readLines, TAIL_BYTES } from "../../../src/run/rollout/lines.ts";
import { Redactor } from "../../../src/run/rollout/redact.ts";

async function* inChunks(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

test("lines come out the same however their bytes are split", async () => {
  const line = fc.string({ unit: "grapheme" }).filter((text) => !/[\r\n\ufeff]/.test(text));
  const property = fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 9 }), async (lines, size) => {
    const read = [];
    await readLines(inChunks(Buffer.from(lines.map((text) => `${text}\r\n`).join("")), size), (text) =>
      read.push(text),
    );
    expect(read).toEqual(lines);
  });
  await fc.assert(property, { seed: 1 });
});

test.each([0, 1, 3 * TAIL_BYTES + 7])(
  "of a stream %d bytes past the limit, just the middle is lost",
  async (excess) => {
    const text = Buffer.from(Array.from({ length: 2_000_000 }, (_, at) => at).join(" ")).toString(
      "latin1",
      0,
      HEAD_BYTES + TAIL_BYTES + excess,
    );
    const kept = await readLines(inChunks(Buffer.from(text), 70_001), () => {});
    const gap = excess ? `\n[… ${excess} bytes left out …]\n` : "";
    expect(kept.truncated).toBe(excess > 0);
    expect(kept.text === text.slice(0, HEAD_BYTES) + gap + text.slice(-TAIL_BYTES)).toBe(true);
  },
);

test("any twelve characters of a secret are masked, and nothing around them", () => {
  const secret = fc.stringMatching(/^[A-Za-z0-9_-]{12,110}$/);
  const around = fc.stringMatching(/^[ =:\n]{0,5}$/);
  const property = fc.property(
    secret,
    fc.nat(),
    fc.nat(),
    around,
    around,
    (key, from, more, before, after) => {
      const start = from % (key.length - 11);
      const piece = key.slice(start, start + 12 + more);
      expect(new Redactor([key]).text(before + piece + after)).toBe(
        before + "*".repeat(piece.length) + after,
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each(["abcdef", "abcdefghij"])("the short secret %s is masked only whole", (key) => {
  expect(new Redactor([key]).text(`${key} ${key.slice(1)} ${key}`)).toBe(
    `${"*".repeat(key.length)} ${key.slice(1)} ${"*".repeat(key.length)}`,
  );
});
