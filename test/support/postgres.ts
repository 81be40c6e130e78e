import { execFileSync } from "node:child_process";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "../../src/sessions/supervisor/session";

const NOBODY = 65534;

/** Starts a database of the test's own, with the user `tester`, on a loopback port. */
export async function startPostgres(programs: string) {
  const data = mkdtempSync(join(tmpdir(), "postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(data, user.uid, user.gid);
  const run = (program: string, ...args: string[]): void => {
    const options = {
      ...user,
      cwd: data,
      env: { PATH: process.env.PATH },
      stdio: "ignore",
    } as const;
    execFileSync(join(programs, program), ["-D", data, ...args], options);
  };

  const port = await freePort();
  run("initdb", "--auth=trust", "--username=tester", "--no-sync");
  run("pg_ctl", "start", "--wait", "-o", `-h 127.0.0.1 -p ${port} -k ''`);
  const stop = () => {
    run("pg_ctl", "stop", "--mode=immediate");
    rmSync(data, { recursive: true });
  };
  return { port, stop };
}
