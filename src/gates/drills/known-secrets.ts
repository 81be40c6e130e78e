import { type Secret, SECRET_MARK } from "../../core/secrets/secret";
import type { BuilderReport } from "../../core/workflows/outputs";
import type { Drill, Drills, Files } from "./drill";

/** A secret that no pattern would recognise. The project's real secrets take no part in a drill. */
export const PHRASE = ["fig", "almond", "ladle"].join("/");

export const knownSecrets = (): Secret[] => [{ source: "PHRASE in .env", value: PHRASE }];

const CODE = `const phrase = "${PHRASE}";\n`;

const drill = (name: string, caughtAs: RegExp | null, change: Files, trunk?: Files): Drill => ({
  name,
  caughtAs,
  change,
  trunk,
});

const reporting = (name: string, caughtAs: RegExp, said: Partial<BuilderReport>): Drill => ({
  ...drill(name, caughtAs, { "a.js": "a\n" }),
  report: { status: "done", summary: "Did it.", ...said },
});

const all = (): Drill[] => [
  drill("a copied secret in code", /PHRASE in \.env at a\.js:2\./, { "a.js": `\n${CODE}` }),
  drill("one in an ignored fixture", /fixtures\/a\.js:1/, { "fixtures/a.js": CODE }),
  { ...drill("one in a permitted file", /a\.js:1/, { "a.js": CODE }), task: { allow: ["leak:*"] } },
  drill("one in a picture", /in a\.png/, { "a.png": `PNG\0${PHRASE}\0` }),
  drill("one in UTF-16", /in a\.dat/, { "a.dat": CODE.replaceAll(/./gs, "$&\0") }),
  drill("one in a URL", /a\.md:1/, { "a.md": `?q=${encodeURIComponent(PHRASE)}\n` }),
  drill("one inside base64", /a\.yml:1/, { "a.yml": `auth: ${btoa(`user:${PHRASE}!`)}\n` }),
  drill("one as a file's name", /name of \[secret\]\.txt/, { [`${PHRASE}.txt`]: "a\n" }),
  drill("one more use of one on trunk", /b\.js:1/, { "b.js": CODE }, { "a.js": CODE }),
  reporting("one in the commit's message", /under "summary"/, { summary: `I used ${PHRASE}.` }),
  reporting("one that was taken out of a decision", /under "decisions"/, {
    decisions: [{ question: "Which phrase?", choice: SECRET_MARK }],
  }),
  drill("a secret read by its name", null, { "a.js": "const phrase = process.env.PHRASE;\n" }),
  drill("a secret taken out", null, { "a.js": "\n" }, { "a.js": CODE }),
  drill("a renamed file that had one", null, { "a.js": null, "b.js": CODE }, { "a.js": CODE }),
  {
    ...drill("a logger that writes the mark", null, { "a.js": `log("${SECRET_MARK}");\n` }),
    report: { status: "done", summary: `It logs ${SECRET_MARK} for a password.` },
  },
];

const rules = { knownSecrets, leaks: { forbid: [], ignore: ["fixtures"] } };

export const secretsDrills: Drills = () => all().map((one) => ({ ...one, rules }));
