// A bundle of its own: the library is many times the size of the supervisor, which often has no use
// for it.
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";

/** Starts the sandbox's proxy in this process, and returns a command line that runs confined. */
export async function confinedCommandLine(
  script: string,
  config: SandboxRuntimeConfig,
): Promise<string> {
  await SandboxManager.initialize(config);
  return SandboxManager.wrapWithSandbox(script);
}

/** One line for each connection that the proxy has refused. */
export function refusedConnections(): string[] {
  const violations = SandboxManager.getSandboxViolationStore().getViolations();
  return violations.map(({ line }) => line);
}
