import * as z from "zod/mini";
import { type Request, type Update, updateSchema } from "../../src/vscode/ballots/messages";
import { connect } from "../host";

/** Stored because following a link hides the page, which the editor then discards. */
const stateSchema = z.object({
  current: z.nullable(z.string()),
  /** The id of the last pointer that the page has followed. */
  click: z.optional(z.string()),
  reasons: z.record(z.string(), z.string()),
});
type State = z.infer<typeof stateSchema>;

export const { ask, onUpdate, remember, remembered } = connect<Request, Update, State>(
  updateSchema,
  stateSchema,
  { current: null, reasons: {} },
);
