import { defineAgent } from "agency";

export const noop = defineAgent({
  name: "noop",
  description: "Does nothing",
  async *play() {
    yield { type: "say", text: "I have done nothing." };
  },
});
