export function createProfile(folder: string, settings?: object): string[];
export function startCodeServer(options: {
  program: string;
  folder: string;
  settings?: object;
  vsix?: string;
  env: NodeJS.ProcessEnv;
  port?: number;
  flags?: string[];
  password: string | null;
}): Promise<{ address: string; exited: Promise<unknown>; stop(): Promise<void> }>;
