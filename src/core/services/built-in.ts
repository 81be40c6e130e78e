// The services that need no `start` command in the config.
import type { BuiltInName } from "./service";

export type Accounts = { user?: string; databases?: string[] };

export type BuiltIn = {
  title: string;
  port: number;
  /** Any one of these will do. `start` finds it in `$SERVICE_PROGRAM`. */
  programs: string[];
  /** Where its packages put it, off the PATH. A `*` stands for a version. */
  folders: string[];
  install: { linux: string; darwin: string };
  start(accounts: Accounts): string;
  readyLog: string;
  /** Variables that its own clients read. The config's `env` adds to them. */
  clientVariables(accounts: Accounts): Record<string, string>;
  /** The variable that it gets where the config has no `env`, and that variable's value. */
  addressVariable: string;
  address(accounts: Accounts): string;
};

/** A name that needs no escaping in an address, or within quotes in SQL and the shell. */
export const ACCOUNT_NAME = /^\w[\w.-]{0,62}$/;

const SUPERUSER = "postgres";

/** Nothing here has to survive a power cut. */
const POSTGRES_SETTINGS = `listen_addresses=localhost unix_socket_directories= fsync=off
  full_page_writes=off shared_buffers=32MB dynamic_shared_memory_type=mmap lc_messages=C`.split(
  /\s+/,
);

function startPostgres({ user = SUPERUSER, databases = [] }: Accounts): string {
  const statements = [
    ...(user === SUPERUSER ? [] : [`CREATE ROLE "${user}" SUPERUSER LOGIN`]),
    ...[...new Set(databases)]
      .filter((name) => name !== SUPERUSER)
      .map((name) => `CREATE DATABASE "${name}" OWNER "${user}"`),
  ].map((statement) => `'${statement}'`);
  const create = `printf '%s\\n' ${statements.join(" ")} | "$SERVICE_PROGRAM" --single -F -c exit_on_error=on -D "$new" postgres`;
  // The first locale is that of the official image. The data is renamed into place once it is whole.
  return `data="$SERVICE_DATA/cluster" new="$SERVICE_DATA/new"
if test ! -d "$data"; then
  locale=$(locale -a 2>/dev/null | grep -iE '^(en_US|C)\\.utf-?8$' | sort -f | tail -n 1)
  rm -rf "$new"
  LC_ALL=C "\${SERVICE_PROGRAM%/*}/initdb" -D "$new" -U ${SUPERUSER} -A trust -E UTF8 --locale="\${locale:-C}" --no-sync
  ${statements.length > 0 ? create : ""}
  mv "$new" "$data"
fi
rm -f "$data/postmaster.pid"
LC_ALL=C exec "$SERVICE_PROGRAM" -D "$data" -p "$SERVICE_PORT" ${POSTGRES_SETTINGS.map((one) => `-c ${one}`).join(" ")}`;
}

const postgres: BuiltIn = {
  title: "PostgreSQL",
  port: 5432,
  programs: ["postgres"],
  folders: [
    "/usr/lib/postgresql/*/bin",
    "/usr/pgsql-*/bin",
    "/opt/homebrew/opt/postgresql@*/bin",
    "/usr/local/opt/postgresql@*/bin",
    "/Applications/Postgres.app/Contents/Versions/*/bin",
  ],
  install: { linux: "sudo apt-get install postgresql", darwin: "brew install postgresql" },
  start: startPostgres,
  readyLog: "database system is ready to accept connections",
  clientVariables: ({ user = SUPERUSER, databases: [database = SUPERUSER] = [] }) => ({
    PGHOST: "127.0.0.1",
    PGPORT: "$SERVICE_PORT",
    PGUSER: user,
    PGDATABASE: database,
  }),
  addressVariable: "DATABASE_URL",
  address: ({ user = SUPERUSER, databases: [database = SUPERUSER] = [] }) =>
    `postgresql://${user}@127.0.0.1:$SERVICE_PORT/${database}?sslmode=disable`,
};

const redis: BuiltIn = {
  title: "Redis",
  port: 6379,
  programs: ["redis-server", "valkey-server"],
  folders: [],
  install: { linux: "sudo apt-get install redis-server", darwin: "brew install redis" },
  // Each write reaches the file before its reply, so the next command finds it.
  start: () =>
    `exec "$SERVICE_PROGRAM" --port "$SERVICE_PORT" --bind 127.0.0.1 -::1 --dir "$SERVICE_DATA" --save '' --appendonly yes --appendfsync no`,
  readyLog: "Ready to accept connections",
  clientVariables: () => ({}),
  addressVariable: "REDIS_URL",
  address: () => "redis://127.0.0.1:$SERVICE_PORT",
};

export const BUILT_IN: Record<BuiltInName, BuiltIn> = { postgres, redis };
