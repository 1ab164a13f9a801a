import { defineAgent, playSolution } from "agency";

export const oracle = defineAgent({
  name: "oracle",
  description: "Plays the case's solution with the best driver present, and follows nudges",
  needsSolution: true,
  play: (scene) => playSolution(scene),
});
