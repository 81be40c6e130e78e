import { withoutLogins } from "../../text";
import { type Check, hostsIn, type Toolchain } from "../toolchain";

/** Maven takes a proxy's login from nowhere but its settings. The port is the sandbox's on Linux. */
const MAVEN_IN_SANDBOX = `<localRepository>\${env.MILLWRIGHT_MAVEN_REPOSITORY}</localRepository>
<proxies><proxy><host>localhost</host><port>3128</port>
<username>srt</username><password>\${env.MILLWRIGHT_PROXY_PASSWORD}</password>
<nonProxyHosts>localhost|127.0.0.1</nonProxyHosts></proxy></proxies>`;

function onlyMirrors(text: string): string {
  const mirrors = /<mirrors>.*?<\/mirrors>/s.exec(text.replaceAll(/<!--.*?-->/gs, ""))?.[0] ?? "";
  return `<settings>${withoutLogins(mirrors)}${MAVEN_IN_SANDBOX}</settings>\n`;
}

const CENTRAL = "repo.maven.apache.org";

/** These change only what is printed, or nothing on a fresh checkout. */
const HARMLESS =
  / (clean|-[BVeq]|-ntp|--(batch-mode|no-transfer-progress|show-version|errors|no-daemon|stacktrace|info|scan)|(-f|--file) pom\.xml)(?= |$)/g;

/** Only a command with one goal that runs the tests is taken. `called` matches its program. */
function adoptGoal(called: RegExp, program: string): (command: string) => Check | undefined {
  return (command) => {
    const [name = "", goal = "", ...rest] = command.replaceAll(HARMLESS, "").split(" ");
    const runsTests = /^(test|check|build|package|verify|install)$/.test(goal);
    if (!called.test(name) || !runsTests || rest.length > 0) return undefined;
    // `install` would also write to the cache that later checks read.
    return { name: "test", command: `${program} ${goal === "install" ? "verify" : goal}` };
  };
}

export const maven: Toolchain = {
  detect({ has, read }) {
    if (!has("pom.xml")) return undefined;
    const wrapper = read(".mvn/wrapper/maven-wrapper.properties").replaceAll(/^#.*|\\/gm, "");
    const program = `${has("mvnw") && wrapper ? "./mvnw" : "mvn"} -B -ntp`;
    return {
      name: "maven",
      language: "java",
      setup: `${program} validate`,
      checks: { test: `${program} test` },
      adopt: adoptGoal(/^(mvn|\.\/mvnw)$/, program),
      hosts: [CENTRAL, ...hostsIn(wrapper)],
    };
  },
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
  prelude: [
    // Java takes no notice of `TMPDIR`, and /tmp is read-only.
    'export JAVA_TOOL_OPTIONS="-Djava.io.tmpdir=$TMPDIR $JAVA_TOOL_OPTIONS"',
    // Maven 3.9 loses a proxy's login when it downloads in parallel.
    'export MAVEN_OPTS="-Daether.connector.basic.threads=1 $MAVEN_OPTS"',
  ],
  caches: { MILLWRIGHT_MAVEN_REPOSITORY: "maven", MAVEN_USER_HOME: "maven-home" },
  failedDownload: [/^\[ERROR\] .*Could not transfer (artifact|metadata)/m],
};

export const gradle: Toolchain = {
  detect({ has, read }) {
    const scripts = ["build", "settings"].flatMap((one) => [`${one}.gradle`, `${one}.gradle.kts`]);
    // With both, the two build the same code.
    if (!scripts.some(has) || has("pom.xml")) return undefined;
    const wrapper = read("gradle/wrapper/gradle-wrapper.properties").replaceAll(/^#.*|\\/gm, "");
    const program = `${has("gradlew") ? "./gradlew" : "gradle"} --no-daemon --console=plain`;
    return {
      name: "gradle",
      language: "java",
      setup: `${program} --quiet dependencies`,
      checks: { test: `${program} test` },
      adopt: adoptGoal(/^(gradle|\.\/gradlew)$/, program),
      hosts: [CENTRAL, "plugins.gradle.org", "plugins-artifacts.gradle.org", ...hostsIn(wrapper)],
    };
  },
  hostVariables: ["GRADLE_USER_HOME"],
  homeVariables: ["GRADLE_USER_HOME"],
  caches: { GRADLE_USER_HOME: "gradle" },
  forgetPasses(inCache) {
    const builds = inCache("gradle/caches/build-cache-1");
    return `test ! -d ${builds} || rm -rf ${builds}`;
  },
  failedDownload: [/^\s+> Could not (GET|HEAD) 'http/m],
};
