// Loads the supervisor through the compile cache. It is started in Millwright's home.
import { join } from "node:path";
import { loadBundle } from "../../system/compile-cache";
import { beforeFlagsChange } from "../../system/heap";

const { saveCache } = loadBundle(join(__dirname, "supervise.js"), process.cwd(), "supervisor");
beforeFlagsChange(saveCache);
