// Links beside a project's worktrees, so that a path such as `../kit` leads where it does from the checkout.
// A link opens nothing: a sibling in a closed folder also needs a grant.
import { lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { unlessBroken } from "../../core/refusal";
import { isWithin, real } from "../../system/paths";
import type { Host } from "./host";
import { storeCopy } from "./prelude";
import { textOf } from "./tool-settings";

const RECORD = "sibling-links.json";

const linksSchema = z.array(z.object({ place: z.string(), target: z.string() }));

type Link = z.infer<typeof linksSchema>[number];

/** What Millwright itself keeps beside a worktree. */
const OWN_NAME = /^(settings|worker|encrypted-\w+|(agents|checks)(-\d+)?(\.\w+)?)$/;

const targetOf = (place: string): string | undefined => unlessBroken(() => readlinkSync(place));

export function siblingLinks(worktree: string): Link[] {
  const text = textOf(join(dirname(worktree), "settings", RECORD));
  return text === "" ? [] : (unlessBroken(() => linksSchema.parse(JSON.parse(text))) ?? []);
}

/** Undefined if its place lies above the worktrees' folder, or is taken, as by another project's link. */
export function linkFor(
  { home, project }: Pick<Host, "home" | "project">,
  worktree: string,
  sibling: string,
): Link | undefined {
  const [place, target] = [resolve(worktree, sibling), real(resolve(project.root, sibling))];
  const isOurs =
    isWithin(place, [home.worktrees]) && !OWN_NAME.test(sibling.split(/[/\\]/)[1] ?? "");
  // Below another link, it would be made among the operator's own files.
  const isDirect = isWithin(real(dirname(place)), [real(home.worktrees)]);
  const isFree = !unlessBroken(() => lstatSync(place)) || targetOf(place) === target;
  return isOurs && isDirect && isFree ? { place, target } : undefined;
}

export function linkSiblings(host: Host, worktree: string, siblings: string[]): void {
  const earlier = siblingLinks(worktree);
  if (earlier.length + siblings.length === 0) return;
  const isWanted = ({ place, target }: Link): boolean =>
    siblings.some(
      (one) => resolve(worktree, one) === place && real(resolve(host.project.root, one)) === target,
    );
  for (const link of earlier)
    if (!isWanted(link) && targetOf(link.place) === link.target) rmSync(link.place);

  const links = siblings.flatMap((sibling) => linkFor(host, worktree, sibling) ?? []);
  storeCopy(worktree, RECORD, JSON.stringify(links));
  for (const { place, target } of links.filter((link) => !targetOf(link.place))) {
    mkdirSync(dirname(place), { recursive: true });
    symlinkSync(target, place, "junction");
  }
}
