import { restoreStore } from "../engine/api/commands/restore";
import { homeRoot, installation } from "./context";
import { print } from "./output";

export async function restore(name?: string): Promise<void> {
  print(await restoreStore(homeRoot(), installation, { name }));
}
