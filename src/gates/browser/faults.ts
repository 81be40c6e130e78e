// Tells the change's own faults from those that trunk already has.
import {
  type Fault,
  type Report,
  type Scene,
  sceneTitle,
  matchingScene,
  viewWords,
} from "../../core/browser/report";
import { grouped } from "../../core/grouping";
import { listed } from "../../core/text";

/** These may come from what all pages share, such as a header. */
const SHARED_KINDS: Fault["kind"][] = ["console", "request", "image", "axe"];

export const wasCutShort = ({ faults }: Scene): boolean =>
  faults.some(({ kind }) => kind === "flow" || kind === "page");

/** A page that trunk lacks, or a flow that it cannot finish, is compared with all of trunk's scenes. */
function knownFaults(scene: Scene, before: Report | null): Fault[] {
  const twin = matchingScene(scene, before);
  if (twin && !wasCutShort(twin)) return twin.faults;
  const all = before?.scenes.flatMap(({ faults }) => faults) ?? [];
  return [...(twin?.faults ?? []), ...all.filter(({ kind }) => SHARED_KINDS.includes(kind))];
}

function isAmong(fault: Fault, known: Fault[]): boolean {
  return known.some(
    ({ kind, view, subject, amount }) =>
      kind === fault.kind &&
      view === fault.view &&
      subject === fault.subject &&
      amount >= fault.amount,
  );
}

/** One fault of one scene, in however many views it shows. */
export type Found = { text: string; place: string };

function foundIn(scene: Scene, faults: Fault[]): Found[] {
  return [...grouped(faults, ({ text }) => text)].map(([text, same]) => {
    const views = same.flatMap(({ view }) => (view ? viewWords(view) : []));
    return { text, place: sceneTitle(scene) + (views.length > 0 ? ` (${views.join("; ")})` : "") };
  });
}

/** One sentence for each fault, so that one in a header is not repeated for every page. */
export function inWords(found: Found[]): string[] {
  return [...grouped(found, ({ text }) => text)].map(([text, same]) => {
    const places = same.map(({ place }) => place);
    return `On ${listed(places, 3)}: ${text}`;
  });
}

type Sorted = { fresh: Found[]; old: Found[] };

/** `ignore` cannot excuse a step that failed, or nothing would have been proved. */
export function sortFaults(scene: Scene, before: Report | null, ignore: readonly string[]): Sorted {
  const isIgnored = ({ kind, text }: Fault): boolean =>
    kind !== "flow" && ignore.some((words) => text.toLowerCase().includes(words.toLowerCase()));
  const known = knownFaults(scene, before);
  const counted = scene.faults.filter((fault) => !isIgnored(fault));
  const byAge = grouped(counted, (fault) => isAmong(fault, known));
  return {
    fresh: foundIn(scene, byAge.get(false) ?? []),
    old: foundIn(scene, byAge.get(true) ?? []),
  };
}
