import { latestRunDir, openRun } from "../results/open-run.ts";
import { Follower } from "../view/follower.ts";
import { farewell, narrate } from "../view/terminal/narrate.ts";
import { watchInTerminal } from "../view/terminal/watch.ts";
import { command, EXIT, print } from "./command.ts";

export default command({
  name: "watch",
  description: "Watch the rollouts in flight, each with its latest step and its program's screen",
  operands: { name: "dir", description: "A run folder. Default: the latest run", max: 1 },
  flags: {},
  examples: ["agency watch", "agency watch runs/nightly", "agency watch | tee watch.log"],
  async run({ operands: [dir = latestRunDir(process.cwd())] }) {
    const follower = new Follower(openRun(dir));
    const drawn = follower.active && process.stdout.isTTY && process.env.TERM !== "dumb";
    const parting = drawn ? await watchInTerminal(follower) : await print(narrate(follower));
    await print(farewell(follower));
    if (parting === "interrupted") return EXIT.interrupted;
    const { active, run } = follower;
    return active || run.finished >= run.planned ? EXIT.ok : EXIT.infrastructure;
  },
});
