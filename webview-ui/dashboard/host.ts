// The page's one line to the extension, and what the editor remembers for it.
import * as z from "zod/mini";
import {
  type Period,
  periodSchema,
  type Request,
  type Update,
  updateSchema,
} from "../../src/vscode/dashboard/messages";

declare function acquireVsCodeApi(): {
  postMessage(request: Request): void;
  getState(): unknown;
  setState(state: State): void;
};

const stateSchema = z.object({ period: periodSchema, scrollY: z.number() });
type State = z.infer<typeof stateSchema>;

const FIRST_PERIOD: Period = 30;
const editor = acquireVsCodeApi();

export function ask(request: Request): void {
  editor.postMessage(request);
}

/** Returns the function that stops listening. */
export function onUpdate(listener: (update: Update) => void): () => void {
  const receive = ({ data }: MessageEvent<unknown>): void => {
    const parsed = updateSchema.safeParse(data);
    if (parsed.success) listener(parsed.data);
  };
  window.addEventListener("message", receive);
  return () => window.removeEventListener("message", receive);
}

/** The editor discards a hidden page, and loads it afresh with only this. */
export function remembered(): State {
  return stateSchema.safeParse(editor.getState()).data ?? { period: FIRST_PERIOD, scrollY: 0 };
}

export function remember(changes: Partial<State>): void {
  editor.setState({ ...remembered(), ...changes });
}
