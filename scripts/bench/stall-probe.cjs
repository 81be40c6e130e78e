// Loaded into an engine. As that exits, this prints its longest event-loop stall in milliseconds.
const { monitorEventLoopDelay } = require("node:perf_hooks");

const delays = monitorEventLoopDelay({ resolution: 1 });
// Loading the program blocks the loop too, but no task is waiting yet.
process.once("SIGUSR2", () => delays.enable());
process.once("exit", () => console.log(`longest stall: ${delays.max / 1e6}`));
