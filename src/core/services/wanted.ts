// Tells from a program's output that it could not reach a database or the like.
import { BUILT_IN } from "./built-in";
import { BUILT_IN_NAMES, type BuiltInName, type Service } from "./service";

/** A kind of server that keeps data, which a change under test could spoil. */
type Server = { title: string; use?: BuiltInName };

type Signs = Server & {
  ports: number[];
  /** In its socket's path, or in what its clients say. */
  words: RegExp;
};

const SERVERS: Signs[] = [
  {
    title: BUILT_IN.postgres.title,
    use: "postgres",
    ports: [5432, 5433, 5434, 6432, 54320, 54322],
    words: /\.s\.PGSQL|\bpsql:|psycopg|\bPG::|connection to server (at|on socket) "|\bpgconn\b/,
  },
  {
    title: BUILT_IN.redis.title,
    use: "redis",
    ports: [6379, 6380],
    words: /(redis|valkey)[\w-]*\.sock|ioredis|redis\.exceptions|Redis::|connect(ing)? to Redis/i,
  },
  { title: "MySQL", ports: [3306, 3307], words: /mysqld?\.sock|MySQL server/ },
  { title: "MongoDB", ports: [27017], words: /mongodb-\d+\.sock|Mongo\w+Error/ },
  { title: "SQL Server", ports: [1433], words: /\bSQL Server\b/ },
  { title: "Elasticsearch", ports: [9200], words: /\belastic_transport\b/ },
  { title: "RabbitMQ", ports: [5672], words: /AMQPConnectionError/ },
  { title: "Memcached", ports: [11211], words: /memcached\.sock/ },
];

const UNREACHED =
  /ECONNREFUSED|refused|(failed|unable) to (connect|create a? ?socket)|(could ?n[o']t|can ?not|can't) (connect|reach|create socket)|deny network-outbound|connection to server .* failed|connect (ENOENT|EPERM)/i;

/** A port after a host, or after the word. The first is not a line number, as in `db.js:5432`. */
const PORT =
  /(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|::1\]?)[`'"]?:[`'"]?(\d{2,5})\b|\bport[ =:]+(\d{2,5})\b/gi;

const MAX_LINE_LENGTH = 1000;

function portsIn(line: string): number[] {
  return [...line.matchAll(PORT)].map(([, first, second]) => Number(first ?? second));
}

/** The server that a line of output is about, by its port or else by its wording. */
export function serverIn(line: string): Server | undefined {
  const ports = portsIn(line);
  return (
    SERVERS.find((server) => server.ports.some((port) => ports.includes(port))) ??
    SERVERS.find(({ words }) => words.test(line))
  );
}

function unreachedServers(output: string, openPorts: number[] = []): Server[] {
  const lines = output
    .split("\n")
    .map((line) => line.slice(0, MAX_LINE_LENGTH))
    .filter((line) => !portsIn(line).some((port) => openPorts.includes(port)));
  return [...new Set(lines.flatMap((line) => (UNREACHED.test(line) && serverIn(line)) || []))];
}

/** The built-in services that a failed check seems to want. */
export function wantedServices(output: string): BuiltInName[] {
  const unreached = unreachedServers(output);
  return BUILT_IN_NAMES.filter((name) => unreached.some(({ use }) => use === name));
}

/** What to do about each such server that a command in the sandbox could not reach. */
export function serviceHints(output: string, services: Service[], granted: number[]): string[] {
  const openPorts = [...granted, ...services.map(({ port }) => port)];
  return unreachedServers(output, openPorts).map(({ title, use }) => {
    const own = use && services.find((service) => service.use === use);
    if (own)
      return `It looked for ${title} elsewhere than at the service "${own.name}", which is at 127.0.0.1:${own.port}. Name the variables that it reads under that service's "env" in .millwright/config.yaml, or set its "port".`;
    const entry = use ? `"${use}: {}"` : "the command that starts one";
    return `It could not reach ${title}, and the sandbox keeps it from yours. To give it one of its own, add ${entry} under "services" in .millwright/config.yaml.`;
  });
}
