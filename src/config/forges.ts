// Forges are machine settings, so that a cloned repository can neither push nor redirect a token.
import * as z from "zod";
import { durationMs, oneOf, text, variableName } from "./scalars";
import { mapping } from "./yaml-file";

const address = z
  .url({ protocol: /^https?$/, error: "expected an address such as https://git.example.com" })
  .refine((url) => !url.includes("@"), "must not hold a name or a token")
  .transform((url) => url.replace(/\/+$/, ""));

const forgeSchema = mapping({
  kind: oneOf("github", "gitea"),
  url: address.optional(),
  tokenEnv: variableName.optional(),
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
  via: oneOf("local", "pull-request").default("local"),
  remote: remoteName.default("origin"),
  fork: remoteName.optional(),
  merge: oneOf("auto", "people").default("auto"),
  ci: z
    .union([oneOf("none"), z.array(text).max(100)], {
      error: 'expected a list of the names of CI checks, or "none"',
    })
    .default([]),
  ciTimeout: durationMs.prefault("2h"),
  poll: durationMs.refine((ms) => ms >= 1000, "expected at least 1s").prefault("30s"),
};

export const issuesSchema = mapping({
  file: z.array(oneOf("plans", "retrospectives")).default([]),
}).prefault({});
