import { plural } from "../../core/text";
import type { Rules } from "../../core/verdicts/rules";
import type { Gate } from "../gate";
import { inspect } from "./inspection";

export const hasBrowser = ({ browser }: Rules): boolean => browser !== undefined;

export const browser: Gate<"browser"> = {
  name: "browser",
  existsUnder: hasBrowser,
  async judge(input) {
    const inspected = await inspect(input);
    if (inspected.kind !== "inspected") return inspected;
    const { plan, notes } = inspected;
    const examined = `${plural(plan.pages.length, "page")} and ${plural(plan.flows.length, "flow")}`;
    return { kind: "passed", examined: [examined], ...notes };
  },
};
