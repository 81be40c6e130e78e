// Markdown that a user, an agent or an issue wrote. It can load nothing and run nothing: HTML stays
// text, a picture is a link, and only a web address is a link at all.
import type { Nodes, Parents, Table } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { type ComponentChild, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";

/** The library's time grows with the square of some shapes, so a longer text is shown as typed. */
const MAX_CHARACTERS = 30_000;
/** So is one with a line that starts more quotes or lists than this. */
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+] |\d+[.)] )){20}/m;

const TAGS: Partial<Record<Nodes["type"], string>> = {
  paragraph: "p",
  blockquote: "blockquote",
  emphasis: "em",
  strong: "strong",
  delete: "del",
};

const MAX_DEPTH = 40;

function draw(node: Nodes, source: string, depth: number): ComponentChild {
  const asTyped = (): string =>
    source.slice(node.position?.start.offset, node.position?.end.offset);
  const inside = ({ children }: Parents): ComponentChild[] =>
    children.map((child) => draw(child, source, depth + 1));
  const table = ({ children: rows }: Table): VNode => {
    const cells = rows.map(({ children }, at) =>
      h("tr", null, ...children.map((cell) => h(at === 0 ? "th" : "td", null, ...inside(cell)))),
    );
    return h("table", null, h("tbody", null, ...cells));
  };
  if (depth > MAX_DEPTH) return asTyped();
  switch (node.type) {
    case "root":
      return inside(node);
    case "text":
      return node.value;
    case "inlineCode":
      return <code>{node.value}</code>;
    case "code":
      return <pre>{node.value}</pre>;
    case "break":
      return <br />;
    case "thematicBreak":
      return <hr />;
    case "heading":
      return <h3>{inside(node)}</h3>;
    case "list":
      return node.ordered ? (
        <ol start={node.start ?? 1}>{inside(node)}</ol>
      ) : (
        <ul>{inside(node)}</ul>
      );
    case "listItem":
      return <li data-ticked={node.checked?.toString()}>{inside(node)}</li>;
    case "table":
      return table(node);
    case "link":
    case "image":
      if (!/^https?:\/\//i.test(node.url)) return asTyped();
      return (
        <a href={node.url} title={node.url}>
          {node.type === "link" ? inside(node) : `Picture: ${node.alt || node.url}`}
        </a>
      );
    default: {
      const tag = TAGS[node.type];
      if (tag && "children" in node) return h(tag, null, ...inside(node));
      return <span class="typed">{asTyped()}</span>;
    }
  }
}

export function Markdown({ text }: { text: string }): VNode {
  const content = useMemo(() => {
    if (text.length > MAX_CHARACTERS || TOO_DEEP.test(text)) return <p class="typed">{text}</p>;
    const options = { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] };
    return draw(fromMarkdown(text, options), text, 0);
  }, [text]);
  return <div class="markdown">{content}</div>;
}
