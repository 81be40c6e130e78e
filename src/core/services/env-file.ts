// Files of `NAME=value` lines, as dotenv and its kin read them.

/** A quoted value may span lines. */
const ASSIGNMENT =
  /^(\uFEFF?[ \t]*(?:export[ \t]+)?)([A-Za-z_]\w*)[ \t]*=[ \t]*("(?:\\[^]|[^"\\])*"|'[^']*'|[^\r\n]*)[^\r\n]*/gm;

export function isEnvFile(path: string): boolean {
  return /(^|[./])(env|envrc|flaskenv)($|[.-][^/]*$)/i.test(path) && !/\.[cm]?[jt]s$/i.test(path);
}

export function variablesInEnvFile(text: string): [name: string, value: string][] {
  return [...text.matchAll(ASSIGNMENT)].map(([, , name = "", value = ""]) => [
    name,
    /^(["'])([^]*)\1$/.exec(value)?.[2] ?? value.replace(/(^|\s)#.*/, "").trim(),
  ]);
}

/** Gives these variables new values where the file sets them. Null takes the assignment out. */
export function withVariables(text: string, values: Record<string, string | null>): string {
  return text.replaceAll(ASSIGNMENT, (whole, opening: string, name: string) => {
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    if (value === undefined) return whole;
    // No one way to escape these suits every reader.
    if (value === null || /['\r\n]/.test(value)) return `# ${name} comes from a service.`;
    return `${opening}${name}=${/^[\w@%+=:,./?-]*$/.test(value) ? value : `'${value}'`}`;
  });
}
