/** SHA-1 or SHA-256. */
const HASH = String.raw`[\da-f]{40}(?:[\da-f]{24})?`;

/** The whole id of a commit, a tree or a blob. */
export const OBJECT_ID = new RegExp(`^${HASH}$`);

/** Where a file and a folder want one name, git sets the file aside under its commit's id. */
export const SET_ASIDE_PATH = new RegExp(`~${HASH}$`);
