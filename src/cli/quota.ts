import { costText } from "../core/capacity/cost";
import { budgetText, channelLines, quotaOf } from "../engine/api/views/quota";
import { workersLines } from "../engine/api/views/workers";
import { withHome } from "./context";
import { print, printJson, printStyled, styled } from "./output";

export function quota({ json }: { json?: boolean }): Promise<void> {
  return withHome((context) => {
    const view = quotaOf(context);
    if (json) return printJson(view);
    for (const channel of view.channels) {
      const isTight = channel.underPressure || channel.stopped !== null;
      printStyled(
        styled(isTight ? "yellow" : "bold", channel.name),
        styled("dim", `  billed to ${channel.account}`),
      );
      for (const text of channelLines(channel, context.now())) print(`  ${text}`);
    }
    print(`\nToday in all: ${costText(view.today)}\n${budgetText(view)}`);
    if (view.workers) print(`\n${workersLines(view.workers).join("\n")}`);
  });
}
