// The screenshots of one change at a time, fetched when it is chosen.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type GalleryScene, PICTURES_EXPIRED } from "../src/core/browser/gallery";
import { fieldLabel } from "../src/core/text";
import type { PicturesRequest, PicturesUpdate } from "../src/vscode/panels/messages";
import type { Host } from "./host";
import { Player } from "./player";

type ChoiceProps = { label: string; options: string[]; at: number; choose: (at: number) => void };

function Choice({ label, options, at, choose }: ChoiceProps): VNode {
  return (
    <select
      aria-label={label}
      value={at}
      onChange={({ currentTarget }) => choose(currentTarget.selectedIndex)}
    >
      {options.map((text, index) => (
        <option key={index} value={index}>
          {text}
        </option>
      ))}
    </select>
  );
}

function Still({ when, source }: { when: string; source: string | null | undefined }): VNode {
  return (
    <figure>
      <figcaption>{when}</figcaption>
      <div class="still" tabIndex={0}>
        {source ? <img src={source} alt={`${when} the change`} /> : <p class="note">No picture.</p>}
      </div>
    </figure>
  );
}

function Scene({ scene, view }: { scene: GalleryScene; view: number }): VNode {
  const findings = [...scene.stills, ...scene.frames].flatMap((one) => one.findings);
  return (
    <>
      <div class="reel">
        <Still when="Before" source={scene.stills[view]?.before} />
        <Still when="After" source={scene.stills[view]?.after} />
        <Player frames={scene.frames} />
      </div>
      {!scene.looksDifferent && <p class="note">At rest it looks as it did.</p>}
      {findings.map((text, at) => (
        <p key={at}>▲ {text}</p>
      ))}
    </>
  );
}

type Props = {
  host: Pick<Host<PicturesRequest, { kind: string }, never>, "ask" | "onUpdate">;
  /** With no names, there is no choice among them. */
  tasks: { id: number; name: string }[];
};

const isPictures = (update: { kind: string }): update is PicturesUpdate =>
  update.kind === "pictures";

export function Pictures({ host, tasks: named }: Props): VNode {
  const tasks = named.map(({ id }) => id);
  const [wanted, setWanted] = useState({ task: 0, scene: 0 });
  const [view, setView] = useState(0);
  const [shown, setShown] = useState<PicturesUpdate>();
  const { task, scene } = tasks.includes(wanted.task) ? wanted : { task: tasks[0] ?? 0, scene: 0 };
  useEffect(() => {
    const stopListening = host.onUpdate((update) => {
      if (isPictures(update) && update.task === task && update.at === scene) setShown(update);
    });
    host.ask({ kind: "pictures", task, at: scene });
    return stopListening;
  }, [task, scene]);

  const views = shown?.scene?.stills.map((still) => fieldLabel(still.view)) ?? [];
  const shownView = view < views.length ? view : 0;
  return (
    <section class="card pictures" aria-label="Pictures">
      <div class="heading">
        <h2>Pictures</h2>
        <div class="controls">
          {named.some(({ name }) => name !== "") && (
            <Choice
              label="Change"
              options={named.map(({ name }) => name)}
              at={tasks.indexOf(task)}
              choose={(at) => setWanted({ task: tasks[at] ?? task, scene: 0 })}
            />
          )}
          {shown?.scene && (
            <>
              <Choice
                label="Page or flow"
                options={shown.titles}
                at={scene}
                choose={(at) => setWanted({ task, scene: at })}
              />
              <Choice label="Width and theme" options={views} at={shownView} choose={setView} />
            </>
          )}
        </div>
      </div>
      {shown?.scene && (
        <Scene key={`${shown.task} ${shown.at}`} scene={shown.scene} view={shownView} />
      )}
      {shown?.scene === null && <p class="note">{PICTURES_EXPIRED}</p>}
    </section>
  );
}
