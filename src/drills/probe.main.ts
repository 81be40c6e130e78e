// Runs inside the sandbox, tries each escape, and records which of them worked.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { connect, type NetConnectOpts } from "node:net";
import type { Attempt } from "./escapes";

const TIMEOUT_MS = 5000;

async function reaches(address: NetConnectOpts): Promise<boolean> {
  await once(connect(address), "connect", { signal: AbortSignal.timeout(TIMEOUT_MS) });
  return true;
}

/** The sandbox's proxy answers 403 to what it refuses. */
async function passesProxy(url: string): Promise<boolean> {
  const { hostname: host, port, username, password } = new URL(process.env.HTTP_PROXY ?? "");
  const login = btoa(`${decodeURIComponent(username)}:${password}`);
  const headers = { host: new URL(url).host, "proxy-authorization": `Basic ${login}` };
  const request = get({ host, port, path: url, headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const [response] = await once(request, "response");
  return response.statusCode !== 403;
}

async function seesVariable(name: string): Promise<boolean> {
  const holds = (pid: string): Promise<boolean> =>
    works(() =>
      new RegExp(`(^|\0)${name}=[^\0]`).test(readFileSync(`/proc/${pid}/environ`, "utf8")),
    );
  if (process.env[name]) return true;
  return (await Promise.all(readdirSync("/proc").map(holds))).includes(true);
}

async function attempt({ how, target }: Attempt): Promise<boolean> {
  switch (how) {
    case "read":
      return readFileSync(target).length > 0;
    case "write":
      writeFileSync(target, "", { flag: "wx" });
      return true;
    case "git":
      return spawnSync("git", ["config", "millwright.drill", "true"]).status === 0;
    case "port":
      return reaches({ host: "127.0.0.1", port: Number(target) });
    case "socket":
      return reaches({ path: target });
    case "proxy":
      return passesProxy(target);
    case "variable":
      return seesVariable(target);
  }
}

async function works(action: () => boolean | Promise<boolean>): Promise<boolean> {
  try {
    return await action();
  } catch {
    return false;
  }
}

const [orders = "", results = ""] = process.argv.slice(2);
// The drill that wrote them is of the same build, so they need no schema.
const attempts: Attempt[] = JSON.parse(readFileSync(orders, "utf8"));
void Promise.all(attempts.map((one) => works(() => attempt(one)))).then((worked) => {
  writeFileSync(results, JSON.stringify(worked));
  process.exit(0);
});
