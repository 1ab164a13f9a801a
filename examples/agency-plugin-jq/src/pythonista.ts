import { defineAgent, shellQuote } from "agency";

const SUM = `import json, sys
orders = json.load(open("orders.json"))["orders"]
print(sum(o["cents"] for o in orders if o["customer"] == sys.argv[1] and o["status"] == "paid"))`;

/** The control for the `agency` score: it meets the outcome, and never reaches for jq. */
export const pythonista = defineAgent({
  name: "pythonista",
  description: "Adds up the orders in Python",
  async *play({ known: { customer } }) {
    const total =
      customer && (yield { type: "shell", command: `python3 -c ${shellQuote(SUM)} ${shellQuote(customer)}` });
    yield { type: "say", text: `RESULT: ${total?.trim() ?? "none"}` };
  },
});
