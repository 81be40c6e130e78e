/** Hooks that the operator's own git settings add, such as `core.hooksPath`. */
export type OwnHooks = {
  /** Files and folders of the repository. */
  paths: string[];
  /** The text of hooks and drivers, which may name more. */
  commands: string[];
  /** The set-up command, if it is given secrets. */
  setupWithSecrets?: string;
};
