// How to reach Temporal. The same options serve the engine's client and a worker.
import { readFileSync } from "node:fs";
import * as z from "zod";
import { messageOf, Refusal } from "../../../core/refusal";

const path = z.string().optional();

/** It is kept in a session's folder, so it names secrets and holds none. */
export const linkSchema = z.object({
  address: z.string(),
  namespace: z.string(),
  taskQueue: z.string(),
  tls: z.object({ ca: path, cert: path, key: path, serverName: z.string().optional() }).nullable(),
  apiKeyEnv: z.string().optional(),
  heartbeatTimeout: z.number(),
});
export type Link = z.infer<typeof linkSchema>;

export type ConnectionOptions = {
  address: string;
  apiKey: string | undefined;
  metadata: Record<string, string>;
  tls:
    | false
    | {
        serverNameOverride: string | undefined;
        serverRootCACertificate: Buffer | undefined;
        clientCertPair: { crt: Buffer; key: Buffer } | undefined;
      };
};

function pem(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    const because = `A TLS file for Temporal cannot be read: ${messageOf(error)}`;
    throw new Refusal(because, 'Correct "executor.tls" in the settings.', "input");
  }
}

/** Throws a refusal if this process lacks the key or a file that the link names. */
export function connectionOptions(link: Link, env: NodeJS.ProcessEnv): ConnectionOptions {
  const { address, namespace, tls, apiKeyEnv } = link;
  const apiKey = apiKeyEnv === undefined ? undefined : env[apiKeyEnv];
  if (apiKeyEnv !== undefined && !apiKey) {
    throw new Refusal(
      `This process does not have Temporal's API key in ${apiKeyEnv}.`,
      "Set the variable, and start it again.",
    );
  }
  return {
    address,
    apiKey,
    // A key may open several namespaces, and a gateway routes by this.
    metadata: { "temporal-namespace": namespace },
    tls: tls !== null && {
      serverNameOverride: tls.serverName,
      serverRootCACertificate: tls.ca ? pem(tls.ca) : undefined,
      clientCertPair: tls.cert && tls.key ? { crt: pem(tls.cert), key: pem(tls.key) } : undefined,
    },
  };
}

export function unusable({ address }: Link, error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const cause = error instanceof Error && error.cause !== undefined ? error.cause : error;
  // The rest of the message has times and sockets, which would make each failure look new.
  const [what = ""] = messageOf(cause).split(/\. Last error|\n/);
  return new Refusal(
    `Temporal at ${address} cannot be used: ${what.replace(/\.$/, "")}.`,
    'Start the server, or correct "executor" in the settings.',
  );
}
