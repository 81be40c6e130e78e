// The messages between the dashboard page and the extension. The page bundles this file.
import * as z from "zod/mini";
import { reportSchema } from "../../core/report/shape";

export const PERIODS = [7, 30, null] as const;
export const periodSchema = z.literal(PERIODS);
export type Period = z.infer<typeof periodSchema>;

export const requestSchema = z.discriminatedUnion("kind", [
  /** The page has loaded, or its period has changed. */
  z.object({ kind: z.literal("show"), period: periodSchema }),
  z.object({ kind: z.literal("export"), period: periodSchema }),
  z.object({ kind: z.literal("addTask") }),
]);
export type Request = z.infer<typeof requestSchema>;

const channelCardSchema = z.object({
  name: z.string(),
  account: z.string(),
  status: z.nullable(z.enum(["Stopped", "Near its limit"])),
  windows: z.array(z.object({ text: z.string(), used: z.nullable(z.number()) })),
  notes: z.array(z.string()),
});
export type ChannelCard = z.infer<typeof channelCardSchema>;

/** `note` is the budget, or why there are no cards. */
const channelsSchema = z.object({ cards: z.array(channelCardSchema), note: z.string() });
export type ChannelCards = z.infer<typeof channelsSchema>;

export const updateSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("report"), report: reportSchema }),
  z.object({ kind: z.literal("channels"), channels: channelsSchema }),
  z.object({ kind: z.literal("fault"), text: z.string() }),
]);
export type Update = z.infer<typeof updateSchema>;
