// Which kind of account pays for a reply. Claude Code sends rate-limit events for every sign-in.
import type { Account } from "../../../core/capacity/meter";
import type { RateLimitInfo } from "./events";

const KNOWN_STATUSES = new Set(["allowed", "allowed_warning", "rejected"]);
const SUBSCRIPTION_WINDOWS = new Set([
  "five_hour",
  "seven_day",
  "seven_day_opus",
  "seven_day_sonnet",
]);

function showsWindow({
  rateLimitType = "",
  resetsAt,
  unifiedWindows = {},
}: RateLimitInfo): boolean {
  const named = [
    ...Object.keys(unifiedWindows),
    ...(resetsAt === undefined ? [] : [rateLimitType]),
  ];
  return named.some((window) => SUBSCRIPTION_WINDOWS.has(window));
}

/** It is a subscription only if the event shows a window of one, and holds nothing that we do not know. */
export function accountShownBy(info: RateLimitInfo): Account {
  const { status, rateLimitType, isUsingOverage, overageInUse } = info;
  const hasWindow = showsWindow(info);
  if (rateLimitType === "overage") return hasWindow ? "overage" : "perToken";
  // Claude Code sets this when a subscription's limit has refused the request, named or not.
  if (isUsingOverage) return "overage";
  if (overageInUse) return hasWindow ? "overage" : "perToken";

  const isKnown =
    KNOWN_STATUSES.has(status) &&
    isUsingOverage === false &&
    (rateLimitType === undefined || SUBSCRIPTION_WINDOWS.has(rateLimitType));
  return hasWindow && isKnown ? "subscription" : "metered";
}
