// Forges are machine settings, so that a cloned repository can neither push nor redirect a token.
import * as z from "zod";
import { durationMs, oneOf, text, variableName } from "./scalars";
import { mapping } from "./yaml-file";

const address = z
  .url({ protocol: /^https?$/, error: "expected an address such as https://git.example.com" })
  .refine((url) => !url.includes("@"), "must not hold a name or a token")
  .transform((url) => url.replace(/\/+$/, ""));

const forgeSchema = mapping({
  kind: oneOf("github", "gitea").describe("The forge's software."),
  url: address.optional().describe("Its address. `https://HOST` if left out."),
  tokenEnv: variableName.optional().describe("The variable that holds its token."),
});

const hostName = z
  .string()
  .regex(/^[a-z\d][a-z\d.-]*(:\d{1,5})?$/i, "expected a host, such as github.com");

export type ForgeSettings = {
  /** As the project's remote names it. */
  host: string;
  kind: z.infer<typeof forgeSchema>["kind"];
  url: string;
  tokenEnv?: string;
};

export const forgesSchema = z
  .record(hostName, forgeSchema)
  .default({})
  .transform((forges) =>
    Object.entries(forges).map(([name, { kind, tokenEnv, ...own }]): ForgeSettings => {
      const host = name.toLowerCase();
      return { host, kind, url: own.url ?? `https://${host}`, tokenEnv };
    }),
  );

const remoteName = text.pipe(z.string().regex(/^\w[\w./-]*$/, "expected a remote's name"));

/** The keys of a project's `land` that pull requests go by. */
export const pullRequestShape = {
  via: oneOf("local", "pull-request")
    .default("local")
    .describe("Whether changes land on your local trunk or through pull requests."),
  remote: remoteName.default("origin").describe("The remote that gets the pull requests."),
  fork: remoteName
    .optional()
    .describe("The remote that branches are pushed to, if it is a fork. Detected if left out."),
  merge: oneOf("auto", "people").default("auto").describe("`people` leaves the merge to them."),
  ci: z
    .union([oneOf("none"), z.array(text).max(100)], {
      error: 'expected a list of the names of CI checks, or "none"',
    })
    .default([])
    .describe(
      "CI checks that must report, by name or glob, besides those that the branch requires.",
    ),
  ciTimeout: durationMs
    .prefault("2h")
    .describe("After this, a wait for CI or the forge needs you. It still ends by itself."),
  poll: durationMs
    .refine((ms) => ms >= 1000, "expected at least 1s")
    .prefault("30s")
    .describe("How often the forge is looked at. At least 1s."),
};

export const issuesSchema = mapping({
  file: z
    .array(oneOf("plans", "retrospectives"))
    .default([])
    .describe("Which of these are filed as issues."),
}).prefault({});
