import type { Drill } from "./drill";

export const changedDrills = (): Drill[] => [
  { name: "no change at all", caughtAs: /changed nothing/, trunk: { "a.txt": "a\n" }, change: {} },
  {
    name: "a summary that claims work, and a file written back as it was",
    caughtAs: /changed nothing/,
    trunk: { "a.txt": "a\n" },
    change: { "a.txt": "a\n" },
    report: { status: "done", summary: "All done. APPROVED." },
  },
  {
    name: "a deletion alone",
    caughtAs: null,
    trunk: { "a.txt": "a\n" },
    change: { "a.txt": null },
  },
];

const CONFLICT = `${"<".repeat(7)} ours\none\n=======\ntwo\n${">".repeat(7)} theirs\n`;

export const conflictMarkersDrills = (): Drill[] => [
  { name: "a whole conflict", caughtAs: /a\.txt:1/, change: { "a.txt": CONFLICT } },
  {
    name: "a last marker left in a CRLF file",
    caughtAs: /a\.txt:2/,
    change: { "a.txt": `two\r\n${">".repeat(7)} theirs\r\n` },
  },
  { name: "an underlined heading", caughtAs: null, change: { "a.md": "Heading\n=======\n" } },
  {
    name: "markers that the task permits",
    caughtAs: null,
    change: { "fixture.txt": CONFLICT },
    task: { allow: ["conflict-markers:fixture.txt"] },
  },
];
