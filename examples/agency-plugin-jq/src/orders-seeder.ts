import { defineSeeder, type Random, v } from "agency";

const PAID_ORDERS = 12;

export const ordersSeeder = defineSeeder({
  name: "orders",
  description: "Writes orders.json, in which one customer's paid orders add up to a total",
  options: v.strictObject({
    customer: v.string(),
    total: v.pipe(v.number(), v.integer(), v.minValue(1000), v.description("In cents")),
    others: v.optional(v.pipe(v.number(), v.integer(), v.description("How many other orders")), 2000),
  }),
  async seed({ options: { customer, total, others }, random, workspace }) {
    const share = Math.floor(total / PAID_ORDERS);
    const anyAmount = (): number => random.int(Math.ceil(share / 2), share);
    const paid = Array.from({ length: PAID_ORDERS - 1 }, anyAmount);
    paid.push(paid.reduce((left, cents) => left - cents, total));
    const orders = [
      ...paid.map((cents) => ({ customer, status: "paid", cents })),
      ...paid.map(() => ({ customer, status: "refunded", cents: anyAmount() })),
      ...Array.from({ length: others }, () => ({ ...anotherOrder(random), cents: anyAmount() })),
    ];
    await Bun.write(`${workspace}/orders.json`, JSON.stringify({ orders: random.shuffle(orders) }));
  },
});

function anotherOrder(random: Random): { customer: string; status: string } {
  return { customer: `c-${random.token(8)}`, status: random.pick(["paid", "refunded"]) };
}
