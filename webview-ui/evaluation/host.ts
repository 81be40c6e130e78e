import * as z from "zod/mini";
import { type Request, type Update, updateSchema } from "../../src/vscode/evaluation/messages";
import { connect } from "../host";

const stateSchema = z.object({ project: z.nullable(z.string()), scrollY: z.number() });
type State = z.infer<typeof stateSchema>;

export const { ask, onUpdate, remember, remembered } = connect<Request, Update, State>(
  updateSchema,
  stateSchema,
  { project: null, scrollY: 0 },
);
