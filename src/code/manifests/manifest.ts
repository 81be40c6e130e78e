// What a manifest declares, in one shape for every ecosystem.

export type Dependency = {
  /** As its registry knows it. */
  name: string;
  /** A range, or where else it comes from. */
  version: string;
  /** Where the manifest gives it another name for imports. */
  alias?: string;
  /** The folder that it comes from, as the manifest writes it. */
  folder?: string;
  /** It is a folder of this repository, or the workspace's manifest says what it is. */
  isLink?: boolean;
  /** It is listed only because another dependency needs it. */
  isIndirect?: boolean;
};

export type Declared = {
  /** A list of dependencies alone, or a workspace's root, has none. */
  name?: string;
  /** Nobody else can install it. */
  isPrivate?: boolean;
  /** Its workspace says whether it is private. */
  followsWorkspace?: boolean;
  /** What a workspace's root says to the members that follow it. */
  areMembersPrivate?: boolean;
  /** Where that is not its `name`. */
  importName?: string;
  /** How the imports of a Go module's packages start. Unlike `name`, it has the major version. */
  modulePath?: string;
  dependencies: Dependency[];
  /** What others may import, by the name that they use, and the files that serve it. */
  entries?: Record<string, string[]>;
  /** The programs that it installs, and their files. */
  commands?: Record<string, string>;
  isUnreadable?: boolean;
};

export type Manifest = Declared & { path: string; folder: string };
