import { type ChildProcess, spawn } from "node:child_process";

const STAY_AWAKE_ON_WINDOWS = `
  $call = '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint f);'
  (Add-Type -MemberDefinition $call -Name Power -PassThru)::SetThreadExecutionState(2147483649)
  [Console]::In.ReadToEnd()`;

/** Each holds until its standard input closes, so none can outlive this process. */
const inhibitors: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["caffeinate", "-i", "cat"],
  linux: ["systemd-inhibit", "--what=idle:sleep", "--who=Millwright", "--why=Tasks remain", "cat"],
  win32: ["powershell", "-NoProfile", "-Command", STAY_AWAKE_ON_WINDOWS],
};

/** Holds off the machine's idle sleep. Where the platform has no way to, it does nothing. */
export class KeepAwake {
  #inhibitor: ChildProcess | undefined;

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  set(wanted: boolean): void {
    const [program, ...args] = inhibitors[process.platform] ?? [];
    if (!wanted || program === undefined) {
      this.#inhibitor?.stdin?.destroy();
      this.#inhibitor = undefined;
      return;
    }
    this.#inhibitor ??= spawn(program, args, {
      env: this.env,
      stdio: ["pipe", "ignore", "ignore"],
      windowsHide: true,
    }).on("error", () => undefined);
  }
}
