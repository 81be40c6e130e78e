// The operator's own proxy, through which the sandbox's proxy reaches the granted hosts.
import { BlockList, isIP } from "node:net";

/** Addresses of proxies, by the scheme that they serve. */
export type Proxies = { http?: string; https?: string };

/** `noProxy` lists the hosts that are reached directly, with commas between them. */
export type UpstreamProxy = Proxies & { noProxy: string };

/** How an address with a login travels to a supervisor, which keeps it from the session. */
const SECRET_NAMES = { http: "MILLWRIGHT_HTTP_PROXY", https: "MILLWRIGHT_HTTPS_PROXY" } as const;
const SCHEMES = ["http", "https"] as const;

export function proxyIn(env: NodeJS.ProcessEnv): UpstreamProxy {
  const [http, https] = SCHEMES.map((scheme) =>
    [`${scheme}_proxy`, "all_proxy"]
      .flatMap((name) => [env[name], env[name.toUpperCase()]])
      .filter((address) => address && !/^socks/i.test(address))
      .map((address = "") => (address.includes("://") ? address : `http://${address}`))
      .at(0),
  );
  // Tools disagree on which spelling wins, so both count.
  const direct = `${env.NO_PROXY ?? ""},${env.no_proxy ?? ""}`.split(/[\s,]+/).filter(Boolean);
  return { http, https, noProxy: [...new Set(direct)].join(",") };
}

/** For a session's spec, which is written to disk. */
export function proxyWithoutLogins(env: NodeJS.ProcessEnv): UpstreamProxy {
  const { http, https, noProxy } = proxyIn(env);
  const plain = (address?: string): string | undefined => address?.replace(/\/\/.*@/, "//");
  return { http: plain(http), https: plain(https), noProxy };
}

/** A session's secrets, with the proxies that take a login if it has a sandbox. */
export function withProxyLogins(
  secrets: Record<string, string>,
  { sandbox }: { sandbox: object | null },
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  const proxy = proxyIn(env);
  const logins = SCHEMES.flatMap((scheme) =>
    sandbox && proxy[scheme]?.includes("@") ? [[SECRET_NAMES[scheme], proxy[scheme]]] : [],
  );
  return { ...secrets, ...Object.fromEntries(logins) };
}

/** Takes out again what `withProxyLogins` put in. */
export function splitProxyLogins(all: Record<string, string>): {
  secrets: Record<string, string>;
  logins: Proxies;
} {
  const { [SECRET_NAMES.http]: http, [SECRET_NAMES.https]: https, ...secrets } = all;
  return { secrets, logins: { ...(http && { http }), ...(https && { https }) } };
}

function isInRange(range: string, address: string): boolean {
  const [network = "", bits] = range.split("/");
  const family = isIP(network) === 6 ? "ipv6" : "ipv4";
  const list = new BlockList();
  try {
    list.addSubnet(network, Number(bits), family);
  } catch {
    return false;
  }
  return list.check(address, family);
}

/** As curl reads the list: a name covers those below it, and a range covers addresses. */
export function isReachedDirectly({ noProxy }: UpstreamProxy, hostname: string): boolean {
  const host = hostname.toLowerCase().replaceAll(/^\[|\]$/g, "");
  return noProxy
    .toLowerCase()
    .split(",")
    .filter(Boolean)
    .some((entry) => {
      if (entry.includes("/")) return isInRange(entry, host);
      const name = isIP(entry) ? entry : entry.replaceAll(/^\*?\.|:\d+$/g, "");
      return name === "*" || host === name || host.endsWith(`.${name}`);
    });
}
