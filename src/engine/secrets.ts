import { Scanner } from "../gates/leaks/scanner";
import type { Line } from "./line";

/** For text that no gate reads, on its way to the work branch, a forge or the chat. */
export function withoutSecrets({ installation }: Line, text: string): string {
  return new Scanner(installation.dist, []).withoutSecrets(text);
}
