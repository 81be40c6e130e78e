// A page's connection to the extension, and the state that the editor stores for it.
import { render, type VNode } from "preact";
import type * as z from "zod/mini";

declare function acquireVsCodeApi(): {
  postMessage(request: unknown): void;
  getState(): unknown;
  setState(state: unknown): void;
};

export type Host<Request, Update, State> = {
  ask: (request: Request) => void;
  /** Returns the function that stops listening. */
  onUpdate: (listener: (update: Update) => void) => () => void;
  /** The editor discards a hidden page, and loads it afresh with only this. */
  remembered: () => State;
  remember: (changes: Partial<State>) => void;
};

/** A page may call it once. */
export function connect<Request, Update, State>(
  updateSchema: z.ZodMiniType<Update>,
  stateSchema: z.ZodMiniType<State>,
  firstState: State,
): Host<Request, Update, State> {
  const editor = acquireVsCodeApi();
  const remembered = (): State => stateSchema.safeParse(editor.getState()).data ?? firstState;
  return {
    ask: (request) => editor.postMessage(request),
    onUpdate: (listener) => {
      const receive = ({ data }: MessageEvent<unknown>): void => {
        const parsed = updateSchema.safeParse(data);
        if (parsed.success) listener(parsed.data);
      };
      window.addEventListener("message", receive);
      return () => window.removeEventListener("message", receive);
    },
    remembered,
    remember: (changes) => editor.setState({ ...remembered(), ...changes }),
  };
}

export function mount(page: VNode): void {
  const root = document.getElementById("root");
  if (root) render(page, root);
}
