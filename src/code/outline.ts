// A file's imports and exports, in one shape for every language.

/** The alternatives of a type, each as text without spaces, comments or module prefixes. */
export type Type = string[];

/** Stands for a type parameter, or for a type that takes anything. */
export const ANY = "_";

/** What is left out is unknown, and so is compatible with anything. */
export type Declaration = {
  name: string;
  line?: number;
  /** A value's type, or what a function returns. */
  type?: Type;
  parameters?: Parameter[];
  isAsync?: boolean;
  /** It is the type of a function that others may write as well as call. */
  mayBeCallback?: boolean;
  members?: Declaration[];
  /** It may have further members, from a base that is declared elsewhere. */
  inherits?: boolean;
  isOptional?: boolean;
  /** Whatever builds or implements its owner must supply it. */
  isDemanded?: boolean;
  /** It is private, or is marked as internal. */
  isHidden?: boolean;
};

export type Shape = Omit<Declaration, "name">;

export type Parameter = Declaration & { by: "position" | "name" | "either"; isRest?: boolean };

/** As a re-export's `original`, a whole module. As its `name` too, each name in that module. */
export const ALL = "*";

export type Reexport = {
  name: string;
  from: string;
  original: string;
  line: number;
  isHidden?: boolean;
};

export type Import = {
  specifier: string;
  line: number;
  /** The code runs without it. */
  isOptional?: boolean;
};

export type Outline = {
  imports: Import[];
  /** Overloads and variants for other platforms share a name. */
  declarations: Declaration[];
  reexports: Reexport[];
  /** Named `Type.method`, in a language where they may lie in another file than their type. */
  methods: Declaration[];
  /** Command-line options, named as they are typed. */
  options: Declaration[];
  onlyReexports: boolean;
  /** The public names, in a file that lists them. */
  listed?: string[];
  /** The file is a program, which nothing can import. */
  isProgram?: boolean;
  /** The parts that were not understood. A name that seems to be missing may be in them. */
  unread?: string;
};

export function outlineOf(parts: Partial<Outline>): Outline {
  const lists = { imports: [], declarations: [], reexports: [], methods: [], options: [] };
  return { ...lists, onlyReexports: false, ...parts };
}

/** As JSON that is the same wherever in its file each part stands. */
export function withoutLines(parts: object | undefined): string | undefined {
  return JSON.stringify(parts, (key, value: unknown) => (key === "line" ? undefined : value));
}

/** Those that are not hidden. */
export function offered<T extends { isHidden?: boolean }>(versions: T[] = []): T[] {
  return versions.filter(({ isHidden }) => !isHidden);
}

export function isOffered(versions?: { isHidden?: boolean }[]): boolean {
  return offered(versions).length > 0;
}

/** Whether the outline may contain `name`, which may be `Type.method`, or an option with its dashes. */
export function mayHold(unread: string | undefined, name: string): boolean {
  const word = name.match(/[\w$]+/g)?.at(-1) ?? name;
  return unread?.split(/[^\w$]+/).includes(word) ?? false;
}
