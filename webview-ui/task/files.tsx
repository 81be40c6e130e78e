// The files that the task has changed. Git is asked only when its work is new.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { plural } from "../../src/core/text";
import type { Files } from "../../src/vscode/task/messages";
import { Link } from "../link";
import { host } from "./host";

const FILES_AT_FIRST = 8;
const FILES_AT_A_TIME = 200;

export function ChangedFiles({ stamp }: { stamp: string }): VNode | null {
  const [shown, setShown] = useState<Files>();
  const [max, setMax] = useState(FILES_AT_FIRST);
  useEffect(() => {
    const stopListening = host.onUpdate((update) => {
      if (update.kind === "files" && update.stamp === stamp) setShown(update);
    });
    host.ask({ kind: "files", stamp });
    return stopListening;
  }, [stamp]);

  if (shown?.fault) return <p role="alert">{shown.fault}</p>;
  if (!shown?.files.length) return null;
  const { files } = shown;
  return (
    <section class="files" aria-label="Changed files">
      <h2>{plural(files.length, "changed file")}</h2>
      <ul>
        {files.slice(0, max).map(({ path, status }) => (
          <li key={path}>
            <Link onClick={() => host.ask({ kind: "openFile", path })}>{path}</Link>{" "}
            {status !== "modified" && <span class="note">{status}</span>}
          </li>
        ))}
      </ul>
      {files.length > max && (
        <Link onClick={() => setMax(max + FILES_AT_A_TIME)}>{files.length - max} more</Link>
      )}
    </section>
  );
}
