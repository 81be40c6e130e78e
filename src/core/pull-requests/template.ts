// Fills in a repository's template for pull requests. Its own text stays, and answers go under its headings.
import { sections } from "../markdown";
import { clip, oneLine, printable } from "../text";

/** In order of preference. */
export const TEMPLATE_FOLDERS = [".github", ".gitea", "", "docs"];
export const TEMPLATE_NAME = /^pull_request_template(\.md|\.txt|\/)?$/i;

const MAX_TEMPLATE_CHARACTERS = 10_000;

/** What the engine can put under a heading by itself, as Markdown. */
export type Answers = { summary: string; closes: string; testing: string };

/** The builder's own answers, already escaped, and the boxes that it would tick. */
export type BuilderAnswers = { sections: { heading: string; text: string }[]; ticked: string[] };

/** A heading goes to the first topic that it fits. */
const TOPICS: [keyof Answers | undefined, RegExp][] = [
  [undefined, /checklist|type of|screenshot|breaking|release note|changelog|user.facing/i],
  ["testing", /\btest|verif|validat|\bQA\b/i],
  ["closes", /\b(issues?|tickets?|related|closes|fixes)\b/i],
  ["summary", /summary|descri|overview|change|\b(what|why)\b|motivation|purpose|context/i],
];

/** Its second group is such a line. A comment or a block of code is matched whole, and so passed over. */
const visibleLine = (pattern: string): RegExp =>
  new RegExp(String.raw`<!--[^]*?-->|^(\x60{3}|~~~)[^]*?^\1|^(${pattern})$`, "gim");

const HEADING = visibleLine(String.raw`#{1,6} +\S.*|\*\*[^*\n]+\*\*:? *`);
const BOX = /^( *[-*] \[) (\] +(.+))$/gm;
/** Only a person can say these. */
const PLEDGE = /\b(read|agree|certify|accept|sign(ed)?|CLA|DCO|licen[sc]e|AI|LLM|human|myself)\b/i;
const CLOSING_WORD = String.raw`\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +`;
const CLOSING_BLANK = visibleLine(
  String.raw`(?:[-*] +)?${CLOSING_WORD}#(?!.*<!--(?!.*-->)).{0,30}`,
);
/** An example such as "Fixes #123" would close that issue. */
const CLOSING_EXAMPLE = new RegExp(String.raw`${CLOSING_WORD}#(?=\d)`, "gi");

const keyOf = (text: string): string =>
  oneLine(text.replaceAll(/<!--.*?-->|[^\p{L}\p{N}]+/gu, " ")).toLowerCase();

export function tidyTemplate(text: string): string {
  const lines = printable(text.replaceAll(/\r\n?/g, "\n").replace(/^\uFEFF/, ""));
  return clip(lines.replace(/^---\n[^]*?\n---\n/, "").trim(), MAX_TEMPLATE_CHARACTERS);
}

function partsOf(template: string): { heading: string; text: string }[] {
  const starts = [...template.matchAll(HEADING)].flatMap(({ index, 2: heading }) =>
    heading === undefined ? [] : { index, heading },
  );
  return [{ index: 0, heading: "" }, ...starts].map(({ index, heading }, at) => {
    return { heading, text: template.slice(index, starts[at]?.index).trim() };
  });
}

/** `left` holds the answers for which the template had no place. */
export function filledTemplate(
  template: string,
  answers: Answers,
  builder: BuilderAnswers,
): { text: string; left: Answers } {
  const left = { ...answers };
  const take = (topic: keyof Answers): string => {
    const answer = left[topic];
    left[topic] = "";
    return answer;
  };
  const ticked = builder.ticked.map(keyOf);
  const prepared = template
    .replaceAll(CLOSING_EXAMPLE, "$&\u2060")
    .replaceAll(CLOSING_BLANK, (text, _fence, blank?: string) => (blank && take("closes")) || text)
    .replaceAll(BOX, (box, start: string, end: string, label: string) =>
      ticked.includes(keyOf(label)) && !PLEDGE.test(label) ? `${start}x${end}` : box,
    );
  const parts = partsOf(prepared).map(({ heading, text }) => {
    const [topic] = TOPICS.find(([, words]) => words.test(heading)) ?? [];
    const given = builder.sections.find((one) => heading && keyOf(one.heading) === keyOf(heading));
    // The builder's answer stands in for its summary, but never for the engine's evidence.
    const own = topic === undefined ? "" : take(topic);
    return sections(text, given?.text ?? "", given?.text && topic === "summary" ? "" : own);
  });
  return { text: sections(...parts), left };
}
