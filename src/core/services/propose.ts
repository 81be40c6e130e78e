// Proposes built-in services from a project's compose file and its example `.env`.
import { VARIABLE_NAME } from "../decisions/grants";
import type { Checkout } from "../toolchains/toolchain";
import { ACCOUNT_NAME, type Accounts, BUILT_IN } from "./built-in";
import { type Container, containersIn, interpolated } from "./compose";
import { variablesInEnvFile } from "./env-file";
import { BUILT_IN_NAMES, type BuiltInName, type ProposedService } from "./service";

/** Those for tests come first, and win. The operator's own `.env` is never read. */
const ENV_FILES = `.env.test.example .env.example .env.sample .env.template .env.dist
  .env.local.example .env.development.example example.env sample.env env.example`.split(/\s+/);

const COMPOSE_FILES = ["", "docker/", ".devcontainer/"].flatMap((folder) =>
  [".test", "-test", "", ".override", ".dev", "-dev", ".local"].flatMap((use) =>
    ["compose", "docker-compose"].flatMap((name) =>
      ["yaml", "yml"].map((ending) => `${folder}${name}${use}.${ending}`),
    ),
  ),
);

type Signs = {
  image: RegExp;
  scheme: RegExp;
  /** Words that tie a variable to it, and those that do so once it is known to be in use. */
  own: RegExp;
  shared?: RegExp;
  /** The built-in server asks for none, but a project may insist on having one. */
  password: string;
};

const SIGNS: Record<BuiltInName, Signs> = {
  postgres: {
    image: /(^|\/)(postgres(ql)?|postgis|pgvector|timescaledb(-ha)?)(:|@|$)/i,
    scheme: /^((jdbc|r2dbc):)?(postgres(ql)?|postgis|pgsql|psql)(\+\w+)?$/i,
    own: /(^|_)(POSTGRES(QL)?_|PG_?)/i,
    shared: /(^|_)(DB|DATABASE|DATASOURCE)_/i,
    password: "postgres",
  },
  redis: {
    image: /(^|\/)(redis(-stack(-server)?)?|valkey)(:|@|$)/i,
    scheme: /^(rediss?|valkey)$/i,
    own: /(^|_)(REDIS|VALKEY)_?/i,
    password: "",
  },
};

const PARTS = {
  host: /^(HOST(NAME)?|SERVER)$/i,
  port: /^PORT$/i,
  user: /^USER(NAME)?$/i,
  password: /^PASS(WORD)?$/i,
  database: /^(DB|DB_?NAME|DATABASE|NAME)$/i,
  address: /^(URL|URI|DSN)$/i,
  hostAndPort: /^ADDR(ESS)?$/i,
};

const ADDRESS = /^([\w+:]+):\/\/(?:([^:@/]*)(:[^/]*)?@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/;
const NAMES_POSTGRES = /^(5432|pg|pgsql|(.*\.)?postgres(ql)?)$/i;
const HERE = "127.0.0.1:$SERVICE_PORT";

type Variables = Map<string, string>;

/** What the variable holds, if its name ties it to the service. */
function partOf(name: string, words: RegExp | undefined): string | undefined {
  const found = words?.exec(name);
  const rest = found ? name.slice(found.index + found[0].length) : "";
  return Object.entries(PARTS).find(([, pattern]) => pattern.test(rest))?.[0];
}

/** The same address on the task's own server, which has no certificate and no password. */
function readAddress(
  value: string,
  use: BuiltInName,
): { address: string; user?: string; database?: string; port?: string } | undefined {
  const [, scheme = "", user, password, host = "", database, query] = ADDRESS.exec(value) ?? [];
  if (!SIGNS[use].scheme.test(scheme)) return undefined;
  const port = /^(?:localhost|127\.0\.0\.1):(\d+)$/.exec(host)?.[1];
  const path = database === undefined ? "" : `/${database}`;
  if (use === "redis") return { address: `redis://${HERE}${path}`, port };
  const login = user ? `${user}${password ? `:${SIGNS[use].password}` : ""}@` : "";
  const options = (query?.split("&") ?? [])
    .filter((option) => !/^(password|host|port|channel_binding|ssl(?!mode)\w*)=/i.test(option))
    .map((option) => option.replace(/^sslmode=.*/i, "sslmode=disable"));
  const rest = options.length > 0 ? `?${options.join("&")}` : "";
  return { address: `${scheme}://${login}${HERE}${path}${rest}`, user, database, port };
}

function proposal(
  use: BuiltInName,
  variables: Variables,
  container: Container | undefined,
): ProposedService | undefined {
  const { own, shared, password } = SIGNS[use];
  const all = [...variables].map(([name, value]) => ({ name, value, ...readAddress(value, use) }));
  const isNamed = all.some(
    ({ name, value, address }) =>
      address !== undefined ||
      partOf(name, own) === "host" ||
      (shared?.test(name) && NAMES_POSTGRES.test(value)),
  );
  if (!container && !isNamed) return undefined;

  const isOthers = all.some(
    ({ name, value }) => shared?.test(name) && /^(3306$|mysql|mariadb|mongo|sqlite)/i.test(value),
  );
  const tied = all.map((one) => ({
    ...one,
    part: partOf(one.name, own) ?? (isOthers ? undefined : partOf(one.name, shared)),
  }));
  const inContainer = (container?.variables ?? []).map(([name, value]) => ({
    value,
    part: partOf(name, own),
  }));
  const valuesOf = (wanted: "user" | "database" | "port"): string[] =>
    [
      ...all.flatMap((one) => one[wanted] ?? []),
      ...[...tied, ...inContainer].filter(({ part }) => part === wanted).map(({ value }) => value),
    ].filter((value) => ACCOUNT_NAME.test(value));
  const [user] = valuesOf("user");
  const databases = [...new Set(valuesOf("database"))];
  const accounts: Accounts =
    use === "postgres" ? { ...(user && { user }), ...(databases.length > 0 && { databases }) } : {};

  const values: Record<string, string | undefined> = {
    host: "127.0.0.1",
    port: "$SERVICE_PORT",
    hostAndPort: HERE,
    password,
    ...(use === "postgres" && { user: user ?? "postgres" }),
  };
  const env = tied.flatMap(({ name, value, address, part = "" }): [string, string][] => {
    const isUnset = part === "address" && !/^[\w+]+:/.test(value);
    const database = use === "postgres" && part === "database" && (value || databases[0]);
    const given = address ?? (isUnset ? BUILT_IN[use].address(accounts) : database || values[part]);
    return given === undefined ? [] : [[name, given]];
  });
  const port = Number(valuesOf("port")[0]) || container?.port;
  return {
    ...(port && port !== BUILT_IN[use].port && port >= 1024 && port < 65_536 && { port }),
    ...accounts,
    ...(env.length > 0 && { env: Object.fromEntries(env) }),
  };
}

/** What to write under `services` in the config. It is empty for a project that shows no need. */
export function proposeServices(
  checkout: Pick<Checkout, "has" | "read">,
): Record<string, ProposedService> {
  const texts = (names: string[]): string[] => names.filter(checkout.has).map(checkout.read);
  const variables: Variables = new Map();
  const add = ([name, value]: [string, string]): void => {
    if (VARIABLE_NAME.test(name) && !variables.has(name)) variables.set(name, value);
  };
  texts(ENV_FILES).flatMap(variablesInEnvFile).forEach(add);
  for (const [name, value] of variables) variables.set(name, interpolated(value, variables));

  const containers = texts(COMPOSE_FILES).flatMap((text) => containersIn(text, variables));
  // One that is built from the repository is the application, and has the names that it reads.
  const applications = containers.filter(({ image }) => image === "");
  applications.flatMap((one) => one.variables).forEach(add);

  const proposed = BUILT_IN_NAMES.flatMap((use): [string, ProposedService][] => {
    const container = containers.find(({ image }) => SIGNS[use].image.test(image));
    const service = proposal(use, variables, container);
    return service ? [[use, service]] : [];
  });
  return Object.fromEntries(proposed);
}
