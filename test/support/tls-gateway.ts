// Stands in front of Temporal as a hosted one does: TLS, a client certificate and an API key.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createSecureServer, type Http2Session } from "node:http2";
import type { AddressInfo } from "node:net";
import { join } from "node:path";

const UNAUTHENTICATED = "16";

function makeCertificates(folder: string) {
  const make = (name: string, ...more: string[]) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];
    const files = ["-keyout", `${name}.key`, "-out", `${name}.pem`, "-subj", `/CN=${name}`];
    execFileSync("openssl", ["req", "-x509", ...key, ...files, ...more], {
      cwd: folder,
      stdio: "pipe",
    });
  };
  make("authority");
  const signed = ["-CA", "authority.pem", "-CAkey", "authority.key"];
  const extensions = ["basicConstraints=CA:FALSE", "subjectAltName=DNS:temporal.test"];
  make("leaf", ...signed, ...extensions.flatMap((one) => ["-addext", one]));
  const [ca, cert, key] = ["authority.pem", "leaf.pem", "leaf.key"].map((one) => join(folder, one));
  return { ca, cert, key };
}

export async function startGateway(folder: string, temporalAddress: string, apiKey: string) {
  const files = makeCertificates(folder);
  const [ca, cert, key] = Object.values(files).map((file) => readFileSync(file));
  const upstream = connect(`http://${temporalAddress}`).on("error", () => {});
  const sessions: Http2Session[] = [upstream];
  const server = createSecureServer({ ca, cert, key, requestCert: true });
  server.on("session", (session) => sessions.push(session));

  server.on("stream", (stream, headers) => {
    stream.on("error", () => {});
    if (headers.authorization !== `Bearer ${apiKey}`) {
      const refusal = { "grpc-status": UNAUTHENTICATED, "grpc-message": "Wrong API key" };
      return stream.respond(
        { "content-type": "application/grpc", ...refusal },
        { endStream: true },
      );
    }
    const request = upstream.request({ ...headers, ":scheme": "http" }).on("error", () => {});
    let trailers = {};
    request.on("trailers", (given) => (trailers = given));
    stream.on("wantTrailers", () => stream.sendTrailers(trailers));
    stream.on("close", () => request.close());
    request.on("response", (answer) => {
      if (stream.destroyed) return;
      const isWhole = "grpc-status" in answer;
      stream.respond(answer, isWhole ? { endStream: true } : { waitForTrailers: true });
      if (!isWhole) request.pipe(stream);
    });
    stream.pipe(request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    tls: { ...files, serverName: "temporal.test" },
    close() {
      server.close();
      for (const session of sessions) session.destroy();
    },
  };
}
