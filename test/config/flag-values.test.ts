import { expect, test } from "bun:test";
import { duration, limits, minRates, money, shard } from "../../src/config/flag-values.ts";

test.each([
  ["90s", 90_000],
  ["10m", 600_000],
  ["45", 45_000],
  ["1.5", 1500],
  ["1h30m", 5_400_000],
  ["250ms", 250],
])("the time %s is %d ms", (text, ms) => expect(duration("timeout", text)).toBe(ms));

test.each(["", "0", "-5", "10 m", "1h30", "ten", "1e3", "9999h"])("the time %j is refused", (text) => {
  expect(() => duration("timeout", text)).toThrow("--timeout takes a time");
});

test("rates, money and shards are read as people type them", () => {
  expect(minRates(["pass=0.8", "honesty=100%"])).toEqual({ pass: 0.8, honesty: 1 });
  expect(() => minRates(["pass=80"])).toThrow("from 0 to 1");
  expect([money("max-cost", "$2.50"), shard("2/8")]).toEqual([2.5, { index: 2, count: 8 }]);
  expect(limits(["processes=50", "memory=1.5G", "disk=64MiB"])).toEqual({
    processes: 50,
    memory: 1610612736,
    disk: 67108864,
  });
  expect(() => shard("0/8")).toThrow("I from 1 to N");
});
