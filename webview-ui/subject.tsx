import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import * as z from "zod/mini";
import {
  type Address,
  addressSchema,
  type Show,
  type ViewUpdate,
} from "../src/vscode/panels/messages";
import { connect, type Host } from "./host";

type State = { address?: Address };

export function connectSubject<Request, Update>(
  updateSchema: z.ZodMiniType<Update>,
): Host<Request | Show, Update, State> {
  return connect(updateSchema, z.object({ address: z.optional(addressSchema) }), {});
}

type Props<View> = {
  host: Pick<
    Host<Show, ViewUpdate<View> | { kind: string }, State>,
    "ask" | "onUpdate" | "remember"
  >;
  children: (view: View) => VNode;
};

/** A page may have other updates of its own. */
function isAboutView<View>(
  update: ViewUpdate<View> | { kind: string },
): update is ViewUpdate<View> {
  return update.kind === "view" || update.kind === "fault";
}

/** Draws the latest view, or says why there is none. */
export function Subject<View>({ host, children }: Props<View>): VNode | null {
  const [shown, setShown] = useState<ViewUpdate<View>>();
  useEffect(() => {
    const stopListening = host.onUpdate((update) => {
      if (!isAboutView<View>(update)) return;
      if (update.kind === "view") host.remember({ address: update.address });
      setShown(update);
    });
    host.ask({ kind: "show" });
    return stopListening;
  }, []);

  if (shown?.kind !== "fault") return shown ? children(shown.view) : null;
  return (
    <main>
      <p role="alert">This page cannot be shown. {shown.text}</p>
    </main>
  );
}
