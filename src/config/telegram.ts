// The Telegram bot. Whoever holds the chat steers every project, so these are machine settings.
import * as z from "zod";
import type { QuietHours } from "../core/chat/batching";
import { durationMs, variableName } from "./scalars";
import { mapping } from "./yaml-file";

const HOURS_HELP = "expected two different times on the 24-hour clock, such as 22:00-07:00";
const TIME = String.raw`([01]?\d|2[0-4])(?:[:.]([0-5]\d))?`;
const SPAN = new RegExp(String.raw`^${TIME}\s*(?:[-–—]|to)\s*${TIME}$`, "i");
const MINUTES_A_DAY = 1440;

const quietHours = z
  .string(HOURS_HELP)
  .trim()
  .regex(SPAN, HOURS_HELP)
  .transform((text): QuietHours => {
    const parts = SPAN.exec(text) ?? [];
    const minute = (at: number): number =>
      (Number(parts[at]) * 60 + Number(parts[at + 1] ?? 0)) % MINUTES_A_DAY;
    return { from: minute(1), to: minute(3) };
  })
  .refine(({ from, to }) => from !== to, HOURS_HELP);

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en-GB", { timeZone }));
  } catch {
    return false;
  }
}

const ROOT_HELP = "expected an https address, or an http one on this machine";

/** The token is part of every request's address. */
const apiRoot = z
  .string(ROOT_HELP)
  .regex(
    /^(https:\/\/[^\s/@?#]+|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?)(\/[^\s?#]*)?$/i,
    ROOT_HELP,
  )
  .transform((address) => address.replace(/\/+$/, ""));

export const telegramSchema = mapping({
  tokenEnv: variableName.optional().describe("The variable that holds the bot's token."),
  tokenStored: z
    .boolean()
    .default(false)
    .describe("Use the token in the editor's secret storage. It wins over `tokenEnv`."),
  batch: durationMs
    .prefault("5m")
    .describe("How long news gathers before it is sent. An idle queue's is sent at once."),
  quietHours: quietHours.optional().describe("When nothing makes a sound, such as `22:00-07:00`."),
  timezone: z
    .string()
    .refine(isTimeZone, "expected a zone such as Europe/Lisbon")
    .optional()
    .describe("For quiet hours and the end of a veto window. The machine's if left out."),
  apiRoot: apiRoot
    .default("https://api.telegram.org")
    .describe("Another address for the Bot API. `http` only on this machine."),
}).refine(
  ({ tokenEnv, tokenStored }) => tokenStored || tokenEnv !== undefined,
  'expected "tokenEnv" with the name of the variable that holds the token, or "tokenStored: true"',
);

export type TelegramSettings = z.infer<typeof telegramSchema>;
