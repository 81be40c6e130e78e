// The browser's results, stored as report.json beside the pictures.
import * as z from "zod";

export const REPORT_FILE = "report.json";

export const VIEWS = ["desktop-light", "desktop-dark", "phone-light", "phone-dark"] as const;
export type View = (typeof VIEWS)[number];

const faultSchema = z.object({
  kind: z.enum(["console", "page", "request", "overflow", "image", "axe", "script", "flow"]),
  /** Null for a fault that has nothing to do with width or theme. */
  view: z.enum(VIEWS).nullable(),
  /** Identifies the fault across commits, ports and days. */
  subject: z.string(),
  text: z.string(),
  /** How bad it is: pixels, elements or steps not reached. More than on trunk is a new fault. */
  amount: z.number(),
});
export type Fault = z.infer<typeof faultSchema>;

const file = z.string().regex(/^[a-z\d-]+\.jpg$/);

const sceneSchema = z.object({
  kind: z.enum(["page", "flow"]),
  name: z.string(),
  faults: z.array(faultSchema),
  stills: z.array(z.object({ file, view: z.enum(VIEWS), digest: z.string() })),
  /** A key frame is among those that differ the most from each other. */
  frames: z.array(z.object({ file, atMs: z.number(), doing: z.string(), isKey: z.boolean() })),
  /** The page's roles and names where the scene ended. */
  outline: z.string(),
});
export type Scene = z.infer<typeof sceneSchema>;

export const reportSchema = z.object({ browser: z.string(), scenes: z.array(sceneSchema) });
export type Report = z.infer<typeof reportSchema>;

/** What the driver writes if the browser itself would not start. */
export const noBrowserSchema = z.object({ noBrowser: z.string() });

/** One run's report and pictures. `id` names its folder among its task's. */
export type Capture = Report & { id: string; folder: string };

export function sceneTitle({ kind, name }: Pick<Scene, "kind" | "name">): string {
  return kind === "page" ? `the page ${name}` : `the flow "${name}"`;
}

export function viewWords(view: View): string {
  return view.replace("-", ", ");
}

export function matchingScene(scene: Scene, report: Report | null): Scene | undefined {
  return report?.scenes.find(({ kind, name }) => kind === scene.kind && name === scene.name);
}

export function looksDifferent(scene: Scene, before: Report | null): boolean {
  const old = matchingScene(scene, before)?.stills.map(({ digest }) => digest) ?? [];
  return scene.stills.some(({ digest }) => !old.includes(digest));
}

/** Those that look different from trunk come first, and the rest keep their order. */
export function changedFirst(after: Report, before: Report | null): Scene[] {
  const rank = (scene: Scene): number => Number(!looksDifferent(scene, before));
  return after.scenes.toSorted((a, b) => rank(a) - rank(b));
}

/** Removes what varies between runs of one fault: addresses, hashes, ids and times. */
export function stableText(text: string): string {
  return text
    .replaceAll(/(?<=\S)\?[\w=&%.-]+/g, "")
    .replaceAll(/[-.][\w-]{8}(?=\.(m?js|css)\b)/g, "")
    .replaceAll(/(?<=\.[a-z]+):\d+(:\d+)?/g, "")
    .replaceAll(/\b[\da-f]{8}[\da-f-]*\b|\d{4,}[\d.:TZ-]*/gi, "#");
}
