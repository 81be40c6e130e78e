// Preloaded into the soak's engine. On SIGUSR2 it collects garbage and sends what is still in use.
const { getHeapSpaceStatistics } = require("node:v8");

process.on("SIGUSR2", () => {
  globalThis.gc();
  // Compiled code comes and goes with the optimiser.
  const spaces = getHeapSpaceStatistics().filter(({ space_name }) => !space_name.includes("code"));
  const heapBytes = spaces.reduce((sum, space) => sum + space.space_used_size, 0);
  require("node:fs").writeSync(3, `${heapBytes + process.memoryUsage().arrayBuffers}\n`);
});
