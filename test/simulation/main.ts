// `npm run test:simulation`: plays a range of seeds, or replays one.
import { parseArgs } from "node:util";
import { replaySeed, reportSeeds, seedFlags, wholeNumber } from "./report";

const USUAL_SEEDS = 300;

async function main() {
  const { values } = parseArgs({
    options: {
      ...seedFlags,
      replay: { type: "string" },
      shrink: { type: "boolean" },
      aim: { type: "string" },
    },
  });
  const seed = wholeNumber("replay", values.replay);
  const passed = await (seed === undefined
    ? reportSeeds(values, USUAL_SEEDS)
    : replaySeed(seed, values.shrink === true, values.aim && JSON.parse(values.aim)));
  process.exitCode = passed ? 0 : 1;
}

void main();
