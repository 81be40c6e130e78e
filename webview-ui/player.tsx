import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type GalleryScene, holdsMs } from "../src/core/browser/gallery";

export function Player({ frames }: Pick<GalleryScene, "frames">): VNode | null {
  const last = frames.length - 1;
  const [at, setAt] = useState(last);
  const [isPlaying, setPlaying] = useState(false);
  useEffect(() => {
    if (!isPlaying) return undefined;
    if (at === last) return setPlaying(false);
    const timer = setTimeout(() => setAt(at + 1), holdsMs(frames)[at]);
    return () => clearTimeout(timer);
  }, [at, isPlaying]);

  const frame = frames[at];
  if (!frame || last === 0) return null;
  const toggle = (): void => {
    if (at === last) setAt(0);
    setPlaying(!isPlaying);
  };
  const seek = (to: number): void => {
    setPlaying(false);
    setAt(to);
  };
  return (
    <>
      <figure class="player" aria-label="Recording">
        <figcaption>
          Recording <span class="note">{`${frame.atMs} ms, ${frame.doing}`}</span>
        </figcaption>
        <img src={frame.picture} alt={`The recording at ${frame.atMs} ms`} />
      </figure>
      <div class="controls">
        <button onClick={toggle}>{isPlaying ? "Pause" : "Play"}</button>
        <input
          type="range"
          aria-label="Frame"
          max={last}
          value={at}
          onInput={({ currentTarget }) => seek(currentTarget.valueAsNumber)}
        />
      </div>
      <div class="strip">
        {frames.map(({ picture, atMs, isKey, findings }, index) =>
          isKey ? (
            <button
              key={index}
              aria-current={index === at}
              title={findings.join("\n")}
              onClick={() => seek(index)}
            >
              <img src={picture} alt="" />
              {`${findings.length > 0 ? "▲ " : ""}${atMs} ms`}
            </button>
          ) : null,
        )}
      </div>
    </>
  );
}
