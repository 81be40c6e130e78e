// What a submitted branch's commits say of it: a title, a description, and who is to be credited.
import { oneLine } from "../text";

type Commit = { author: string; message: string };

const CREDIT = /^(Co-authored-by|Signed-off-by): *([^<>\n]+<[^<>\n]+>) *$/gim;

const addressOf = (person: string): string => /<(.*)>/.exec(person)?.[1]?.toLowerCase() ?? person;

export function isSamePerson(a: string, b: string): boolean {
  return addressOf(a) === addressOf(b);
}

/** Each once, those named most often first. */
function people(names: string[]): string[] {
  const counted = new Map<string, { name: string; count: number }>();
  for (const name of names) {
    const known = counted.get(addressOf(name)) ?? { name: oneLine(name), count: 0 };
    counted.set(addressOf(name), { ...known, count: known.count + 1 });
  }
  return [...counted.values()].toSorted((a, b) => b.count - a.count).map(({ name }) => name);
}

function named(commits: Commit[], trailer: string): string[] {
  return commits.flatMap(({ message }) =>
    [...message.matchAll(CREDIT)].flatMap(([, key = "", name = ""]) =>
      key.toLowerCase() === trailer ? name : [],
    ),
  );
}

export function creditsOf(commits: Commit[]): { authors: string[]; signers: string[] } {
  const writers = people(commits.map(({ author }) => author));
  const helpers = people(named(commits, "co-authored-by")).filter(
    (helper) => !writers.some((writer) => isSamePerson(writer, helper)),
  );
  return { authors: [...writers, ...helpers], signers: people(named(commits, "signed-off-by")) };
}

/** The first commit names the work. Its subject stays in the summary only if `title` replaces it. */
export function wordsOf(commits: Commit[], title?: string): { title: string; summary: string } {
  const messages = commits.map(({ message }) => message.replaceAll(CREDIT, "").trim());
  const [subject = "", ...rest] = (messages[0] ?? "").split("\n");
  const listed = messages.map((message) => `- ${message.replaceAll(/\n(?=.)/g, "\n  ")}`);
  const alone = title === undefined ? rest.join("\n").trim() : (messages[0] ?? "");
  return {
    title: title ?? oneLine(subject),
    summary: messages.length > 1 ? listed.join("\n") : alone,
  };
}
