// What a project and its operator have written for agents: instruction files, rules and skills.
import * as z from "zod/mini";
import { bullets, fenced, section, sections } from "../markdown";
import { pathMatcher } from "../paths";
import { clip, listed, oneLine, plural } from "../text";

export const guideSchema = z.object({
  /** Its path: from the project's top, or else on the operator's machine. */
  name: z.string(),
  /** With what it imports. */
  text: z.string(),
  /** The patterns of the files that it is about. Without them it always applies. */
  paths: z.optional(z.array(z.string())),
});
export type Guide = z.infer<typeof guideSchema>;

export const skillSchema = z.object({
  name: z.string().check(z.regex(/^\w[\w.-]*$/)),
  description: z.string(),
  /** Without its front matter, which could widen its tools or add hooks. */
  text: z.string(),
  /** Where its other files are: from the project's top, or else on the operator's machine. */
  folder: z.string(),
});
export type Skill = z.infer<typeof skillSchema>;

export type Guidance = { guides: Guide[]; skills: Skill[] };

const MAX_PROMPT_CHARACTERS = 80_000;
const MAX_DESCRIPTION_CHARACTERS = 300;

/** Of two skills with one name the later counts, and of two guides with one text the earlier. */
export function joined(...all: Guidance[]): Guidance {
  const guides = all.flatMap((one) => one.guides);
  const isRepeat = ({ text, paths }: Guide, at: number): boolean =>
    guides.slice(0, at).some((one) => one.text === text && String(one.paths) === String(paths));
  const skills = new Map(all.flatMap((one) => one.skills).map((one) => [one.name, one]));
  return { guides: guides.filter((one, at) => !isRepeat(one, at)), skills: [...skills.values()] };
}

const MAX_PATH_LENGTH = 400;

/** Each word, and each line, since a path may hold spaces. A diff puts a/ and b/ before its paths. */
function likelyPaths(text: string): string[] {
  const lines = text.split("\n").map((line) => line.replace(/^(\+\+\+|---) /, "").trim());
  const words = text.split(/[\s"'`,;:<>|=]+/);
  const short = [...new Set([...lines, ...words])].filter(
    (one) => one && one.length < MAX_PATH_LENGTH,
  );
  return short.flatMap((one) => [one, one.replace(/^\(?([ab.]\/)?/, "").replace(/[.)]+$/, "")]);
}

/** Those that always apply, and those that are about a file that the text names. */
export function guidesFor(guides: Guide[], text: string): Guide[] {
  const paths = guides.some((guide) => guide.paths) ? likelyPaths(text) : [];
  const isNamed = (pattern: string): boolean =>
    pattern.endsWith("/")
      ? paths.some((path) => path.startsWith(pattern))
      : paths.some(pathMatcher([pattern]));
  return guides.filter((guide) => guide.paths?.some(isNamed) ?? true);
}

/** Whole, as far as there is room. */
export function guidesText(guides: Guide[], maxCharacters = MAX_PROMPT_CHARACTERS): string {
  let room = maxCharacters;
  const parts = guides.map(({ name, text, paths }) => {
    const shown = room > 0 && fenced(clip(text, room));
    const rest = text.length > room && "There is no room here for the rest of it.";
    room -= text.length;
    const scope = paths ? `, for ${oneLine(paths.join(", "))}` : "";
    return section(`Instructions in ${oneLine(name)}${scope}`, sections(shown, rest));
  });
  return sections(...parts);
}

/** For an agent that has to read the rest by itself. */
export function guidanceIndex({ guides, skills }: Guidance): string {
  const lines = [
    ...guides.map(({ name, paths = [] }) => `${name}: before you work on ${paths.join(", ")}`),
    ...skills.map(
      ({ folder, description }) =>
        `${folder}/SKILL.md: ${clip(description, MAX_DESCRIPTION_CHARACTERS)}`,
    ),
  ];
  return section(
    "Read these when they apply",
    lines.length > 0 ? fenced(bullets(lines.map(oneLine))) : "",
  );
}

/** For the task's history. Empty if there is nothing. */
export function guidanceWords({ guides, skills }: Guidance, servers: string[]): string {
  const names = (isScoped: boolean): string[] =>
    guides.flatMap(({ name, paths }) => ((paths !== undefined) === isScoped ? name : []));
  const skillNames = skills.map(({ name }) => name);
  const parts = [
    names(false).length > 0 && listed(names(false), 10),
    names(true).length > 0 && `where they apply, ${listed(names(true), 10)}`,
    skills.length > 0 && `${plural(skills.length, "skill")} (${listed(skillNames, 10)})`,
    servers.length > 0 && `${plural(servers.length, "MCP server")} (${listed(servers, 10)})`,
  ];
  return parts.filter(Boolean).join("; ");
}
