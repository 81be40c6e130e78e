import type { Codebase } from "../codebase";
import type { Outline } from "../outline";

export type PublicModule = {
  /** What others import. It stays the same when the file that serves it moves. */
  key: string;
  /** Undefined where a manifest names a built file whose source cannot be found. */
  path: string | undefined;
  /** Nobody outside the repository may rely on it. */
  isPrivate: boolean;
};

/** How one ecosystem ties files, modules and packages together. */
export type Conventions = {
  /** The module of this repository that the file at `path` means by `specifier`. */
  resolve(code: Codebase, path: string, specifier: string): Promise<string | undefined>;
  /** Where a module is not one file. */
  filesOf?(code: Codebase, module: string): Promise<string[]>;
  /** The public modules through which the file at `path` may be exported. */
  publicModules(code: Codebase, path: string): Promise<PublicModule[]>;
  /** Whether it is such a file's job to re-export. */
  isEntryPoint(code: Codebase, path: string, outline: Outline): Promise<boolean>;
  /** The package that an import needs. Undefined for a path and for the standard library. */
  packageFor(specifier: string): string | undefined;
  provides(packageName: string, specifier: string): boolean;
  /** Whether what looks like a package is the project's own code. */
  isOwn(code: Codebase, path: string, specifier: string): Promise<boolean>;
};
