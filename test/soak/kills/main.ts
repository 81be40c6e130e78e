// `npm run test:kills`: real kills of a real engine.
import { parseArgs } from "node:util";
import { printTally, wholeNumber } from "../../simulation/report";
import { killRepeatedly } from "./kills";

const USUAL_KILLS = 200;
const PROGRESS_EVERY = 20;

async function main() {
  const { values } = parseArgs({
    options: { kills: { type: "string" }, first: { type: "string" } },
  });
  const count = wholeNumber("kills", values.kills) ?? USUAL_KILLS;
  if (count === 0) throw new Error("--kills takes 1 or more.");
  const startedMs = performance.now();
  const seconds = () => ((performance.now() - startedMs) / 1000).toFixed();
  const tally = await killRepeatedly(count, wholeNumber("first", values.first) ?? 1, (done) => {
    if (done % PROGRESS_EVERY === 0) console.log(`${done} kills, ${seconds()} s`);
  });
  printTally(tally);
  console.log(`${count} kills passed in ${seconds()} s.`);
}

void main();
