// The part of the settings that sends sessions to workers. The engine and each worker have their own.
import { isAbsolute } from "node:path";
import * as z from "zod";
import { durationMs, text, variableName } from "./scalars";
import { mapping } from "./yaml-file";

const MIN_HEARTBEAT_TIMEOUT_MS = 3000;
const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\]):/;

const pemFile = z.string().refine(isAbsolute, "expected an absolute path").optional();

const tlsSchema = mapping({
  ca: pemFile.describe("The absolute path of the authority's PEM file."),
  cert: pemFile.describe("The absolute path of the client's PEM certificate. It needs `key`."),
  key: pemFile.describe("The absolute path of that certificate's PEM key."),
  serverName: text.optional().describe("The name to expect in the server's certificate."),
}).refine(({ cert, key }) => !cert === !key, 'expected both "cert" and "key", or neither');

const remoteSchema = z
  .string("expected the git repository that trees travel through")
  .refine(
    (remote) => isAbsolute(remote) || /^(\w+:\/\/\S+|\w[\w.@-]*:[^:\s]\S*)$/.test(remote),
    "expected a git URL or an absolute path",
  )
  .refine(
    (remote) => !/^https?:\/\/[^/]*@|^\w+:\/\/[^/@]*:[^/@]*@/.test(remote),
    "expected no password or token here; use an SSH key or a git credential helper",
  );

export const executorSchema = mapping({
  address: z
    .string("expected Temporal's host and port")
    .regex(/^([\w.-]+|\[[\da-f:]+\]):\d{1,5}$/i, "expected a host and port, such as localhost:7233")
    .describe("Temporal's host and port."),
  namespace: text.default("default").describe("Temporal's namespace."),
  taskQueue: z
    .string()
    .regex(/^[\w.-]{1,100}$/, "expected up to 100 letters, digits, dots and dashes")
    .default("millwright")
    .describe("Any worker on this queue may get any session."),
  remote: remoteSchema.describe(
    "The git repository that files travel through, with no password or token.",
  ),
  tls: z
    .union([z.boolean(), tlsSchema], { error: "expected true, false or a mapping" })
    .optional()
    .describe("If left out, it is on when there is an API key."),
  apiKeyEnv: variableName.optional().describe("The variable that holds Temporal's API key."),
  heartbeatTimeout: durationMs
    .refine((ms) => ms >= MIN_HEARTBEAT_TIMEOUT_MS, "expected 3s or more")
    .prefault("60s")
    .describe("The silence after which another worker gets the session. At least 3s."),
})
  .refine(({ tls, apiKeyEnv, address }) => tls !== false || !apiKeyEnv || LOOPBACK.test(address), {
    path: ["tls"],
    message: "an API key is sent to another machine only over TLS",
  })
  .transform(({ tls, ...rest }) => {
    const wanted = tls ?? rest.apiKeyEnv !== undefined;
    const files: z.infer<typeof tlsSchema> = typeof wanted === "object" ? wanted : {};
    return { ...rest, tls: wanted ? files : null };
  });

export type ExecutorSettings = z.infer<typeof executorSchema>;
