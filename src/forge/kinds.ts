import { gitea } from "./gitea/kind";
import { github } from "./github/kind";

/** By the `kind` that the settings give a forge. */
export const forgeKinds = { gitea, github };
