import { withoutLogins } from "../../text";
import type { Toolchain } from "../toolchain";

/** Maven takes a proxy's login from nowhere but its settings. The port is the sandbox's on Linux. */
const MAVEN_IN_SANDBOX = `<localRepository>\${env.MILLWRIGHT_MAVEN_REPOSITORY}</localRepository>
<proxies><proxy><host>localhost</host><port>3128</port>
<username>srt</username><password>\${env.MILLWRIGHT_PROXY_PASSWORD}</password>
<nonProxyHosts>localhost|127.0.0.1</nonProxyHosts></proxy></proxies>`;

function onlyMirrors(text: string): string {
  const mirrors = /<mirrors>.*?<\/mirrors>/s.exec(text.replaceAll(/<!--.*?-->/gs, ""))?.[0] ?? "";
  return `<settings>${withoutLogins(mirrors)}${MAVEN_IN_SANDBOX}</settings>\n`;
}

export const maven: Toolchain = {
  hostVariables: ["MAVEN_HOME"],
  installs: ["$MAVEN_HOME"],
  settings: {
    maven: {
      places: () => ["~/.m2/settings.xml"],
      format: { kind: "text", clean: onlyMirrors },
      // Java takes no notice of `HOME`.
      inAccountHome: ".m2/settings.xml",
      neededBy: "pom.xml",
      // The sandbox makes a new password each time.
      prelude: 'login="${HTTP_PROXY%@*}"; export MILLWRIGHT_PROXY_PASSWORD="${login##*:}"',
    },
  },
  caches: { MILLWRIGHT_MAVEN_REPOSITORY: "maven" },
  failedDownload: [/^\[ERROR\] .*Could not transfer (artifact|metadata)/m],
};

export const gradle: Toolchain = {
  hostVariables: ["GRADLE_USER_HOME"],
  homeVariables: ["GRADLE_USER_HOME"],
  caches: { GRADLE_USER_HOME: "gradle" },
  forgetPasses(inCache) {
    const builds = inCache("gradle/caches/build-cache-1");
    return `test ! -d ${builds} || rm -rf ${builds}`;
  },
  failedDownload: [/^\s+> Could not (GET|HEAD) 'http/m],
};
