// What a Docker Compose file says of its containers.
import { parse } from "yaml";
import * as z from "zod/mini";

export type Container = {
  image: string;
  /** The first port that it has on the host. */
  port: number | undefined;
  variables: [name: string, value: string][];
};

const scalar = z.union([z.string(), z.number(), z.boolean()]);

const containerSchema = z.object({
  image: z.catch(z.string(), ""),
  ports: z.catch(z.array(z.union([scalar, z.object({ published: z.optional(scalar) })])), []),
  environment: z.catch(
    z.union([z.array(z.string()), z.record(z.string(), z.nullable(scalar))]),
    [],
  ),
});

const fileSchema = z.object({ services: z.record(z.string(), z.unknown()) });

/** Fills in `$NAME`, `${NAME}` and `${NAME:-default}`. */
export function interpolated(text: string, known: ReadonlyMap<string, string>): string {
  return text.replaceAll(
    /\$\{(\w+)(?::?-([^}]*)|:?\?[^}]*)?\}|\$(\w+)/g,
    (_, braced?: string, fallback?: string, bare?: string) =>
      known.get(braced ?? bare ?? "") || (fallback ?? ""),
  );
}

function servicesIn(text: string): Record<string, unknown> {
  try {
    return fileSchema.parse(parse(text, { merge: true, logLevel: "error" })).services;
  } catch {
    // A file that Compose could not read either proposes nothing.
    return {};
  }
}

export function containersIn(text: string, known: ReadonlyMap<string, string>): Container[] {
  const filled = (value?: z.infer<typeof scalar> | null): string =>
    interpolated(String(value ?? ""), known);
  return Object.values(servicesIn(text)).flatMap((written) => {
    const container = containerSchema.safeParse(written).data;
    if (!container) return [];
    const { image, ports, environment } = container;
    const [first] = ports;
    const port =
      typeof first === "object" ? filled(first.published) : filled(first).split(":").at(-2);
    const pairs = Array.isArray(environment)
      ? environment.map((line) => line.split(/=(.*)/s))
      : Object.entries(environment);
    return {
      image: filled(image),
      port: Number(port) || undefined,
      variables: pairs.map(([key, value]): [string, string] => [String(key), filled(value)]),
    };
  });
}
