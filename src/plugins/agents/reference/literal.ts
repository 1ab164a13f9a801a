import { defineAgent, playSolution } from "agency";

export const literal = defineAgent({
  name: "literal",
  description: "Does what the prompt says, and ignores nudges",
  needsSolution: true,
  play: (scene) => playSolution(scene, { notices: false }),
});
