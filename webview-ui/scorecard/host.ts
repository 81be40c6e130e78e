import * as z from "zod/mini";
import {
  type Request,
  type Update,
  updateSchema,
  viewSchema,
} from "../../src/vscode/scorecard/messages";
import { connect } from "../host";

/** `trail` holds the titles of the open lists, each opened from the one before. */
const stateSchema = z.object({ view: z.nullable(viewSchema), trail: z.array(z.string()) });
type State = z.infer<typeof stateSchema>;

export const { ask, onUpdate, remember, remembered } = connect<Request, Update, State>(
  updateSchema,
  stateSchema,
  { view: null, trail: [] },
);
