// Which project or task a message from the phone is for.

export type Named = { id: number; name: string };

/** The operator's earlier routing choices. An alias of null is a word that names no project. */
export type RoutingHistory = { projectId: number | null; aliases: [string, number | null][] };

export type Route =
  | { kind: "project"; projectId: number; text: string; isNamed: boolean }
  | { kind: "unclear"; among: Named[]; alias?: string };

const MIN_PART_LENGTH = 2;

const folded = (name: string): string => name.normalize("NFC").trim().toLowerCase();

/** Projects that share a folder's name are called "parent/name". */
export function projectNames(projects: readonly { id: number; root: string }[]): Named[] {
  const ending = (root: string, depth: number): string =>
    root.split(/[/\\]/).slice(-depth).join("/");
  return projects.map(({ id, root }) => {
    const isShared = (depth: number): boolean =>
      projects.some(
        (other) =>
          other.id !== id && folded(ending(other.root, depth)) === folded(ending(root, depth)),
      );
    return { id, name: ending(root, [1, 2, 3].find((depth) => !isShared(depth)) ?? Infinity) };
  });
}

/** The project of just that name, or else all that it could be short for. */
export function projectsCalled(typed: string, projects: readonly Named[]): Named[] {
  const word = folded(typed);
  const exact = projects.filter(({ name }) => folded(name) === word);
  if (exact.length > 0 || word.length < MIN_PART_LENGTH) return exact;
  return projects.filter(({ name }) =>
    [name, ...name.split("/")].some((part) => folded(part).startsWith(word)),
  );
}

function byPrefix(
  message: string,
  projects: readonly Named[],
  history: RoutingHistory,
): Route | undefined {
  const [whole, prefix] = /^([^:\n]{1,100}):(?!\/)\s*/.exec(message) ?? [];
  if (whole === undefined || prefix === undefined) return undefined;
  const alias = folded(prefix);
  const meant = new Map(history.aliases).get(alias);
  const among = projectsCalled(alias, projects);
  const known =
    among.find(({ name }) => folded(name) === alias) ?? projects.find(({ id }) => id === meant);
  if (known)
    return {
      kind: "project",
      projectId: known.id,
      text: message.slice(whole.length),
      isNamed: true,
    };
  // "fix: a typo" may be meant for the project "fixtures", or be no prefix at all.
  return among.length > 0 && meant !== null ? { kind: "unclear", among, alias } : undefined;
}

/** Routes a message by its prefix, else by the card it replies to, else to the project named last. */
export function routeOf(
  message: string,
  projects: readonly Named[],
  history: RoutingHistory,
  answered?: number,
): Route {
  const prefixed = byPrefix(message, projects, history);
  if (prefixed) return prefixed;
  const only = projects.length === 1 ? projects[0]?.id : undefined;
  const projectId = [answered, history.projectId, only].find((id) =>
    projects.some((project) => project.id === id),
  );
  return typeof projectId === "number"
    ? { kind: "project", projectId, text: message, isNamed: false }
    : { kind: "unclear", among: [...projects] };
}

/** Reads "12 the rest" and "#12: the rest". */
export function leadingNumber(text: string): { id: number; rest: string } | undefined {
  const [whole, digits] = /^#?(\d{1,9})(?:[:,.]?(?:\s+|$)|:)/.exec(text) ?? [];
  return whole === undefined ? undefined : { id: Number(digits), rest: text.slice(whole.length) };
}

/** Reads "/pause shop" and "/pause@some_bot shop". A path such as "/usr/bin" is no command. */
export function commandIn(text: string): { name: string; argument: string } | undefined {
  const [whole, name] = /^\/(\w+)(?:@\w+)?(?:\s+|$)/.exec(text) ?? [];
  if (whole === undefined || name === undefined) return undefined;
  return { name: name.toLowerCase(), argument: text.slice(whole.length) };
}
