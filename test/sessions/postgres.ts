import { execFileSync } from "node:child_process";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "../../src/sessions/supervisor/session";
import type { Workshop } from "./workshop";

const NOBODY = 65534;

/** Starts a database of the test's own, with the user `tester`, and returns its loopback port. */
export async function startPostgres(shop: Workshop, programs: string): Promise<number> {
  const data = mkdtempSync(join(tmpdir(), "postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(data, user.uid, user.gid);
  const run = (program: string, ...args: string[]): void => {
    const options = { ...user, cwd: data, env: { PATH: shop.env.PATH }, stdio: "ignore" } as const;
    execFileSync(join(programs, program), ["-D", data, ...args], options);
  };

  const port = await freePort();
  run("initdb", "--auth=trust", "--username=tester", "--no-sync");
  run("pg_ctl", "start", "--wait", "-o", `-h 127.0.0.1 -p ${port} -k ''`);
  shop.onClose(() => {
    run("pg_ctl", "stop", "--mode=immediate");
    rmSync(data, { recursive: true });
  });
  return port;
}
