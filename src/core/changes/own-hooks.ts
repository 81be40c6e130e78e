/** What the operator's git runs by settings of their own, such as `core.hooksPath`. */
export type OwnHooks = {
  /** Files and folders of the repository. */
  paths: string[];
  /** The text of hooks and drivers, which may name more. */
  commands: string[];
  /** The set-up command, if it is given secrets. */
  setupWithSecrets?: string;
};
