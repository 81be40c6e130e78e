import * as z from "zod/mini";
import {
  periodSchema,
  type Request,
  type Update,
  updateSchema,
} from "../../src/vscode/dashboard/messages";
import { connect } from "../host";

const stateSchema = z.object({ period: periodSchema, scrollY: z.number() });
type State = z.infer<typeof stateSchema>;

export const { ask, onUpdate, remember, remembered } = connect<Request, Update, State>(
  updateSchema,
  stateSchema,
  { period: 30, scrollY: 0 },
);
