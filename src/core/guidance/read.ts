// Reads instruction files, rules and skills in Claude Code's layout, from a tree or a folder.
import { parse } from "yaml";
import * as z from "zod/mini";
import { sections } from "../markdown";
import { folderOf, nameOf } from "../paths";
import { unlessBroken } from "../refusal";
import { clip } from "../text";
import type { Guidance, Guide, Skill } from "./guidance";

/** A path that is not there, or may not be read, is left out. */
export type ReadFiles = (paths: string[]) => Promise<Map<string, string>>;

/** `about` is the folder whose files it is for. */
export type GuidanceFile = { path: string; kind: "guide" | "rule" | "skill"; about: string };

export type GuidanceSource = { files: GuidanceFile[]; read: ReadFiles };

const MAX_FILES = 300;
const MAX_FILE_CHARACTERS = 60_000;
/** It all goes into a session's spec, which a worker gets in one message. */
const MAX_CHARACTERS = 600_000;
const MAX_IMPORT_DEPTH = 5;

const KINDS = {
  guide: /^(?:(.*?)\/)??(?:\.claude\/)?(?:CLAUDE|CLAUDE\.local|AGENTS)\.md$/i,
  rule: /^(?:(.*)\/)?\.claude\/rules\/.+\.md$/i,
  skill: /^(?:(.*)\/)?\.claude\/skills\/[^/]+\/SKILL\.md$/i,
};

/** Those among a project's paths, outermost first. */
export function guidanceFiles(paths: string[]): GuidanceFile[] {
  const found = paths.flatMap((path) =>
    (["skill", "rule", "guide"] as const)
      .flatMap((kind) => {
        const match = KINDS[kind].exec(path);
        return match ? { path, kind, about: match[1] ?? "" } : [];
      })
      .slice(0, 1),
  );
  return found
    .filter(({ about }) => !/(^|\/)(node_modules|vendor|\.claude|\.agents)(\/|$)/.test(about))
    .toSorted((a, b) => a.about.length - b.about.length);
}

/** Undefined if it leads out of a project. */
export function resolvedFrom(file: string, target: string): string | undefined {
  if (/^[~/]/.test(target)) return target;
  const parts = folderOf(file) === "" ? [] : folderOf(file).split("/");
  for (const part of target.split("/").filter((one) => one !== "." && one !== "")) {
    if (part !== "..") parts.push(part);
    else if (parts.pop() === undefined) return undefined;
  }
  return parts.join("/");
}

function importsIn(file: string, text: string): string[] {
  const prose = text.replaceAll(/^(```|~~~)[^]*?^\1|`[^`\n]*`/gm, "");
  const named = prose.matchAll(/(?<=^|\s)@([\w~./-]*\w)/g);
  return [...named].flatMap(([, target = ""]) => resolvedFrom(file, target) ?? []);
}

const word = z.catch(z.optional(z.string()), undefined);
const frontMatterSchema = z.object({
  name: word,
  description: word,
  when_to_use: word,
  paths: z.catch(z.optional(z.union([z.string(), z.array(z.string())])), undefined),
  "disable-model-invocation": z.optional(z.unknown()),
});

function split(text: string): z.infer<typeof frontMatterSchema> & { body: string } {
  const [whole = "", head = ""] = /^\s*---[ \t]*\n([^]*?)\n---[ \t]*(\n|$)/.exec(text) ?? [];
  // As Claude Code does, it takes a value with a colon or a leading star as it is written.
  const quoted = head.replaceAll(
    /^([\w-]+:|\s+-) +((?:[*{].*|[^"'[|>\n].*: .*))$/gm,
    (_, key: string, value: string) => `${key} ${JSON.stringify(value)}`,
  );
  const read = (yaml: string): z.infer<typeof frontMatterSchema> | undefined =>
    unlessBroken(() => frontMatterSchema.parse(parse(yaml, { logLevel: "error" })));
  return { ...(read(head) ?? read(quoted)), body: text.slice(whole.length).trim() };
}

function guideOf(file: GuidanceFile, texts: Map<string, string>): Guide[] {
  const own = texts.get(file.path) ?? "";
  const { paths, body } =
    file.kind === "rule" ? split(own) : { paths: undefined, body: own.trim() };
  const imported = new Set([file.path]);
  for (const path of imported)
    for (const one of importsIn(path, texts.get(path) ?? "")) if (texts.has(one)) imported.add(one);
  const parts = [...imported].slice(1).map((path) => `(From ${path})\n${texts.get(path)?.trim()}`);
  const patterns = typeof paths === "string" ? paths.split(/, *(?![^{]*\})/) : paths;
  const prefix = file.about === "" ? "" : `${file.about}/`;
  const scope = patterns?.length
    ? patterns.map((one) => prefix + (one.includes("/") ? one : `**/${one}`))
    : prefix && [prefix];
  const text = clip(sections(body, ...parts), MAX_FILE_CHARACTERS);
  return text === "" ? [] : [{ name: file.path, text, ...(scope && { paths: scope }) }];
}

function skillOf({ path }: GuidanceFile, texts: Map<string, string>): Skill[] {
  const { body, description, when_to_use: when, ...head } = split(texts.get(path) ?? "");
  const folder = folderOf(path);
  const name = nameOf(folder).replaceAll(/^\W+|[^\w.-]/g, "");
  // Such a skill is for a person to start, as one that deploys is.
  if (!body || !name || String(head["disable-model-invocation"]) === "true") return [];
  const about = [description ?? body.split("\n")[0], when].filter(Boolean).join(" ");
  return [{ name, description: clip(about, 1500), text: clip(body, MAX_FILE_CHARACTERS), folder }];
}

export async function readGuidance(all: GuidanceFile[], read: ReadFiles): Promise<Guidance> {
  const files = all.slice(0, MAX_FILES);
  const skillFiles = files.filter(({ kind }) => kind === "skill");
  const texts = new Map<string, string>();
  let wanted = files.map(({ path }) => path);
  for (let depth = 0; wanted.length > 0 && depth <= MAX_IMPORT_DEPTH; depth++) {
    const found = await read(wanted.slice(0, MAX_FILES));
    for (const [path, text] of found) texts.set(path, text.replaceAll(/\r\n?/g, "\n"));
    wanted = [...found.keys()]
      .filter((path) => !skillFiles.some((skill) => skill.path === path))
      .flatMap((path) => importsIn(path, texts.get(path) ?? ""))
      .filter((path) => !texts.has(path));
  }
  const guides = files.flatMap((file) => (file.kind === "skill" ? [] : guideOf(file, texts)));
  // A CLAUDE.md often only imports the AGENTS.md beside it.
  const isImported = ({ name }: Guide): boolean =>
    guides.some(
      (one) =>
        folderOf(one.name) === folderOf(name) &&
        one.text.includes(`(From ${name})\n`) &&
        !one.name.endsWith("AGENTS.md"),
    );
  let room = MAX_CHARACTERS;
  const fits = ({ text }: Guide | Skill): boolean => (room -= text.length) >= 0;
  return {
    guides: guides.filter((guide) => !isImported(guide)).filter(fits),
    skills: skillFiles.flatMap((file) => skillOf(file, texts)).filter(fits),
  };
}
