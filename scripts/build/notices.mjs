// The licence notices of the packages whose files are in dist.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[sc]e|copying|notice|third.?party.?notices)/i;

function noticeOf(folder) {
  const read = (name) => readFileSync(join(folder, name), "utf8").trim();
  const { name, version, license, author } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) => entry.name)
    .sort()
    .map(read);
  if (texts.length === 0) {
    if (!license) throw new Error(`${name} names no licence, so it cannot be shipped.`);
    const by = author ? ` Its author is ${author.name ?? author}.` : "";
    texts.push(`This package names its licence and holds no text of it.${by}`);
  }
  return [`==== ${name} ${version} (${license ?? "see below"}) ====`, ...texts].join("\n\n");
}

/** `files` are all that was bundled or copied, with forward slashes. */
export function noticesFor(files) {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const notices = [...new Set([...folders].map(noticeOf))].sort();
  return `${["Millwright includes these packages, each under its own licence.", ...notices].join("\n\n")}\n`;
}
