import type { Line } from "../../engine/line";
import { reportOf, reportStamp } from "../../engine/views/report";
import { channelCards } from "./channel-cards";
import type { Period, Update } from "./messages";

/** What one loaded page has been told, so that it is told only what is new. */
export class Feed {
  readonly #told = new Map<Update["kind"], string>();

  constructor(private readonly period: Period) {}

  news(line: Line): Update[] {
    const updates: Update[] = [];
    if (this.#isNew("report", reportStamp(line, this.period))) {
      updates.push({ kind: "report", report: reportOf(line, this.period) });
    }
    const channels = channelCards(line);
    if (this.#isNew("channels", JSON.stringify(channels))) {
      updates.push({ kind: "channels", channels });
    }
    return updates;
  }

  /** The fault replaces the page's figures, so they are sent again once it is over. */
  fault(text: string): Update[] {
    this.#told.delete("report");
    return [{ kind: "fault", text }];
  }

  #isNew(kind: Update["kind"], stamp: string): boolean {
    const isNew = this.#told.get(kind) !== stamp;
    this.#told.set(kind, stamp);
    return isNew;
  }
}
