export function findTool(name: string): string | undefined;
export function installCommand(name: string): string;
