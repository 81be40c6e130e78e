import { once } from "node:events";
import { createServer } from "node:net";
import { type Proxies, splitProxyLogins } from "../access/upstream-proxy";
import type { SessionFiles, StoredSpec } from "../folder";
import { SESSION_MARK } from "../cleanup";
import { type Log, openEventLog } from "./event-log";
import { type Redact, redactorFor } from "./redaction";

export type Session = {
  files: SessionFiles;
  signalsFolder: string;
  spec: StoredSpec;
  /** The whole environment of the session's program, secrets included. */
  env: Record<string, string>;
  secretNames: string[];
  /** For the sandbox's proxy alone. */
  proxyLogins: Proxies;
  redact: Redact;
  log: Log;
};

export async function environmentOf(
  spec: Pick<StoredSpec, "env" | "temp" | "token">,
  secrets: Record<string, string>,
): Promise<Record<string, string>> {
  return {
    PORT: String(await freePort()),
    ...spec.env,
    ...secrets,
    TMPDIR: spec.temp,
    TMP: spec.temp,
    TEMP: spec.temp,
    [SESSION_MARK]: spec.token,
  };
}

export async function openSession(
  files: SessionFiles,
  spec: StoredSpec,
  given: Record<string, string>,
  signalsFolder: string,
  hidden: string[],
): Promise<Session> {
  const { secrets, logins: proxyLogins } = splitProxyLogins(given);
  const env = await environmentOf(spec, secrets);
  const redact = redactorFor({ secrets: given, hidden });
  const log = openEventLog(files.events, redact);
  const secretNames = Object.keys(secrets);
  return { files, signalsFolder, spec, env, secretNames, proxyLogins, redact, log };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const address = server.address();
  server.close();
  if (address === null || typeof address === "string") throw new Error("No loopback port is free.");
  return address.port;
}
