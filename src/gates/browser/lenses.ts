// Three models (lenses) look at the pictures, each alone and each for one kind of fault.
import { join } from "node:path";
import {
  type Capture,
  changedFirst,
  matchingScene,
  type Scene,
  sceneTitle,
  viewWords,
} from "../../core/browser/report";
import { bullets, fenced, section, sections } from "../../core/markdown";
import { clip, listed, oneLine, plural } from "../../core/text";
import { debtFor, type Notes } from "../../core/verdicts/notes";
import { type Finding, type Review, reviewSchema } from "../../core/workflows/outputs";
import { type Image, taskText } from "../../core/workflows/prompt";
import { IDLE } from "../../core/verdicts/skips";
import type { Gate, GateInput, GateResult, Reply } from "../gate";
import { generalFinding, verdictOn } from "../review/opinion";
import { lastReview } from "../review/prompt";
import { hasBrowser, inspect } from "./gate";

/** About 60,000 tokens for each lens. */
const MAX_IMAGES = 48;

type Picture = Image & { caption: string };

function picturesOf(scene: Scene, after: Capture, before: Capture | null): Picture[] {
  const title = sceneTitle(scene);
  const picture = (capture: Capture, file: string, caption: string): Picture => {
    const name = capture === after ? file : `before-${file}`;
    return { name, file: join(capture.folder, file), caption: `${title}, ${caption}` };
  };
  const digests = scene.stills.map(({ digest }) => digest);
  const old = (matchingScene(scene, before)?.stills ?? []).filter(
    ({ view, digest }) => view.endsWith("light") && !digests.includes(digest),
  );
  // If the dark theme looks the same, sending both would pay twice for one picture.
  const stills = scene.stills.filter(({ digest }, at) => digests.indexOf(digest) === at);
  const frames = scene.frames.filter(({ isKey }) => isKey);
  return [
    ...old.flatMap(({ file, view }) =>
      before ? picture(before, file, `${viewWords(view)}, before the change`) : [],
    ),
    ...stills.map(({ file, view }) => picture(after, file, `${viewWords(view)}, at rest`)),
    ...frames.map(({ file, atMs, doing }) =>
      picture(after, file, `${atMs} ms into its recording, during ${doing}`),
    ),
  ];
}

/** A scene is shown whole or not at all. */
function picturesToShow(
  after: Capture,
  before: Capture | null,
): { shown: Picture[]; left: Scene[] } {
  const shown: Picture[] = [];
  const left: Scene[] = [];
  for (const scene of changedFirst(after, before)) {
    const own = picturesOf(scene, after, before);
    if (shown.length + own.length <= MAX_IMAGES) shown.push(...own);
    else left.push(scene);
  }
  return { shown, left };
}

const LENSES = ["visual-lens", "animation-lens", "craft-lens"];

const CITE_AGAIN = section(
  "An earlier answer cited no picture",
  "Give the name of the picture that shows each finding as its `path`, or leave the finding out.",
);

type LensFinding = Review["findings"][number] & { picture: Picture };
type Reading = {
  lens: string;
  reply: Reply;
  review: Review;
  cited: LensFinding[];
  uncited: string[];
};

function promptFor(input: GateInput, lens: string, shown: Picture[]): string {
  const { designRules } = input.browserFiles();
  return sections(
    section("The operator's design rules", designRules && fenced(designRules)),
    taskText(input.assignment),
    section("Your findings of the last round", lastReview(input, `The ${lens}`)),
    section("The pictures", bullets(shown.map(({ name, caption }) => `${name}: ${caption}`))),
  );
}

/** A picture from before the change cannot show a fault of the change. */
function readingOf(lens: string, reply: Reply | undefined, shown: Picture[]): Reading | undefined {
  const review = reviewSchema.safeParse(reply?.output).data;
  if (!reply || !review) return undefined;
  const reading: Reading = { lens, reply, review, cited: [], uncited: [] };
  for (const finding of review.findings) {
    const name = finding.path
      .trim()
      .split(/[/\\]/)
      .at(-1)
      ?.replace(/(\.jpg)?$/i, ".jpg");
    const picture = shown.find((one) => one.name === name && !name.startsWith("before-"));
    if (picture) reading.cited.push({ ...finding, picture });
    else reading.uncited.push(finding.problem);
  }
  if (review.verdict === "REVISE" && review.findings.length === 0)
    reading.uncited.push("It asked for changes, and named no finding.");
  return reading;
}

/** The builder is not shown the picture, so it is told what the picture is of. */
function findingOf(lens: string, { picture, problem }: LensFinding): Finding {
  return generalFinding(`The ${lens}, on ${picture.caption} (${picture.name}): ${problem}`);
}

function gapsIn({ lens, reply, review, uncited }: Reading): string[] {
  return [
    ...(review.notVerified ?? []),
    ...uncited.map((text) => `The ${lens} cited no picture for this: ${clip(oneLine(text), 300)}`),
    ...(reply.sharesLineage ? [`The ${lens} (${reply.model}) shares the builder's lineage.`] : []),
  ];
}

function verdictOf(readings: Reading[], pictureCount: number, notes: Notes): GateResult {
  const found = (areStyle: boolean): Finding[] =>
    readings.flatMap(({ lens, cited }) =>
      cited
        .filter(({ severity }) => (severity === "style") === areStyle)
        .map((one) => findingOf(lens, one)),
    );
  const silent = LENSES.filter((lens) => !readings.some((reading) => reading.lens === lens));
  const notVerified = [
    ...readings.flatMap(gapsIn),
    ...silent.map((lens) => `The ${lens} gave no verdict.`),
    ...(notes.notVerified ?? []),
  ];
  const blocking = found(false);
  const approves = ({ review, uncited }: Reading): boolean =>
    review.verdict === "APPROVED" || uncited.length === 0;
  if (blocking.length === 0 && !readings.some(approves))
    return { kind: "skipped", because: "No lens gave a verdict on the pictures.", notVerified };
  const examined = plural(pictureCount, "picture");
  const debts = found(true).map(debtFor);
  return verdictOn({ role: "lenses", examined }, blocking, { ...notes, debts, notVerified });
}

export const lenses: Gate<"lenses"> = {
  name: "lenses",
  idleBecause: ({ rules }) => !rules.browser?.lenses && IDLE.noLenses,
  isOpinion: true,
  existsUnder: hasBrowser,
  async judge(input) {
    if (!input.rules.browser?.lenses) return { kind: "skipped", because: IDLE.noLenses };
    const inspected = await inspect(input);
    if (inspected.kind !== "inspected") return inspected;
    const { after, before, later } = inspected;
    const { shown, left } = picturesToShow(after, before);

    const readings: Reading[] = [];
    for (const lens of LENSES) {
      const prompt = promptFor(input, lens, shown);
      let reading: Reading | undefined;
      // A bad citation is the lens's mistake, so it gets one more try.
      for (const text of [prompt, sections(prompt, CITE_AGAIN)]) {
        const result = later.shift();
        if (result?.kind !== "agents") {
          const asking = { role: lens, prompt: text, images: shown, mayBeUnknown: true };
          return { kind: "needsRuns", requests: [{ kind: "agents", ...asking }] };
        }
        reading = readingOf(lens, result.replies[0], shown) ?? reading;
        if (!reading?.uncited.length) break;
      }
      if (reading) readings.push(reading);
    }

    const cited = readings.flatMap(({ lens, cited: own }) =>
      own.map(({ picture, problem }) => ({
        file: picture.name,
        text: `The ${lens}: ${problem}`,
      })),
    );
    return verdictOf(readings, shown.length, {
      pictures: { after: after.id, before: before?.id ?? null, cited },
      notVerified:
        left.length > 0 ? [`The lenses had no room for ${listed(left.map(sceneTitle))}.`] : [],
    });
  },
};
