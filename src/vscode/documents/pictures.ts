// A task's pictures, for its page. The preview runs no script, so a recording plays as an SVG.
import {
  type Gallery,
  type GalleryScene,
  holdsMs,
  PICTURES_EXPIRED,
} from "../../core/browser/gallery";
import { sections } from "../../core/markdown";
import { fieldLabel, listed } from "../../core/text";
import { inlined } from "../../engine/api/views/pictures";
import { literal } from "../state/text";
import { folded, list } from "./markdown";

/** Limits the inlined pictures, since the preview redraws the whole page at every change. */
const MAX_CHARACTERS = 8_000_000;

const picture = (source: string, alt: string, size: string): string =>
  `<img src="${source}" alt="${alt}" ${size}>`;

/** `view` comes from the engine, not from an agent, so it needs no escaping. */
function pair({ view, before, after }: GalleryScene["stills"][number]): string {
  const size = `width="${view.startsWith("phone") ? 240 : 640}"`;
  const cell = (html: string): string => `<td width="50%" valign="top">${html}</td>`;
  const old = before === null ? "No picture of trunk." : picture(before, `Before: ${view}`, size);
  const cells = cell(old) + cell(picture(after, `After: ${view}`, size));
  return `<table><tr><th>Before</th><th>After</th></tr><tr>${cells}</tr></table>`;
}

function animation(frames: GalleryScene["frames"]): string {
  const holds = holdsMs(frames);
  const totalMs = holds.reduce((sum, ms) => sum + ms, 0);
  let fromMs = 0;
  const layers = frames.map(({ picture: source }, at) => {
    const times = [0, fromMs, (fromMs += holds[at] ?? 0)].map((ms) => ms / totalMs).join(";");
    const turn = `<animate attributeName="opacity" calcMode="discrete" values="0;1;0" keyTimes="${times}" dur="${totalMs}ms" repeatCount="indefinite"/>`;
    return `<image href="${source}" width="960" height="600" opacity="0">${turn}</image>`;
  });
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 960 600">${layers.join("")}</svg>`;
  return picture(`data:image/svg+xml;base64,${btoa(svg)}`, "The recording", 'width="640"');
}

function strip(frames: GalleryScene["frames"]): string {
  if (frames.length < 2) return "";
  const keys = frames.filter(({ isKey }) => isKey);
  const shown = keys.map(({ picture: source, atMs }) =>
    picture(source, `At ${atMs} ms`, `title="At ${atMs} ms" width="96" border="1"`),
  );
  return `<br><p>${shown.join(" ")}</p>${folded("Play the recording", animation(frames))}`;
}

function sceneText(scene: GalleryScene): string {
  const [first, ...rest] = scene.stills;
  return sections(
    `#### ${literal(scene.title)}${scene.looksDifferent ? "" : " looks as it did"}`,
    list([...scene.stills, ...scene.frames].flatMap(({ findings }) => findings)),
    first ? pair(first) : "",
    rest.map((still) => folded(fieldLabel(still.view), pair(still))).join(""),
    strip(scene.frames),
  );
}

export function picturesText(gallery: Gallery | undefined): string {
  if (gallery?.length === 0) return PICTURES_EXPIRED;
  let text = "";
  for (const [at, scene] of gallery?.entries() ?? []) {
    if (text.length > MAX_CHARACTERS) {
      const left = listed(gallery?.slice(at).map(({ title }) => title) ?? []);
      const where = '"millwright show" lists their files.';
      return sections(text, literal(`There is no room here for these: ${left}. ${where}`));
    }
    text = sections(text, sceneText(inlined(scene)));
  }
  return text;
}
