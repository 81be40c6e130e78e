import * as z from "zod/mini";
import { type Request, type Update, updateSchema } from "../../src/vscode/ballots/messages";
import { connect } from "../host";

/** Following a link hides the page, and the operator must find it as they left it. */
const stateSchema = z.object({
  current: z.nullable(z.string()),
  /** The last click on a ballot elsewhere that the page has followed. */
  click: z.optional(z.string()),
  reasons: z.record(z.string(), z.string()),
});
type State = z.infer<typeof stateSchema>;

export const { ask, onUpdate, remember, remembered } = connect<Request, Update, State>(
  updateSchema,
  stateSchema,
  { current: null, reasons: {} },
);
