import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { asOneCommand, inPosixForm, resolveShim } from "../../src/system/windows";
import { scratchFolders } from "../support/scratch";

describe("what Windows needs spelt differently", () => {
  const folderWith = scratchFolders();
  const shim = (...lines: string[]) => {
    const agent = "console.log(JSON.stringify(process.argv.slice(2)))";
    const folder = folderWith({ "agent.CMD": `${lines.join("\r\n")}\r\n`, "lib/agent.js": agent });
    return { folder, file: join(folder, "agent.CMD") };
  };

  it("starts the program behind a shim", () => {
    const { folder, file } = shim("@ECHO off", '"%dp0%\\bin\\agent.exe"   %*');
    const started = resolveShim({ file, args: ["-p"], env: {} });
    assert.deepEqual(started, { file: join(folder, "bin", "agent.exe"), args: ["-p"], env: {} });
  });

  const scripts = {
    npm: ['SET "_prog=%dp0%\\node.exe"', '"%_prog%"  "%dp0%\\lib\\agent.js" %*'],
    pnpm: ['IF EXIST "%~dp0\\node.exe" (', '  "%~dp0\\node.exe"  "%~dp0\\lib\\agent.js" %*', ")"],
  };
  for (const [manager, lines] of Object.entries(scripts)) {
    it(`gives the script behind ${manager}'s shim its arguments whole`, () => {
      const given = ['{"a":"b & c"}', "", "%PATH%\nmore"];
      const { file, args } = resolveShim({ file: shim(...lines).file, args: given });
      assert.equal(file, "node");
      const printed = execFileSync(process.execPath, args, { env: {}, encoding: "utf8" });
      assert.deepEqual(JSON.parse(printed), given);
    });
  }

  it("leaves any other program as it is", () => {
    const others = [shim("echo hello"), shim('python "%~dp0\\agent.py" %*'), { file: "agent" }];
    for (const { file } of others)
      assert.deepEqual(resolveShim({ file, args: [] }), { file, args: [] });
  });

  it("joins a command's lines so that each must pass, and no remark hides the rest", () => {
    const script = "npm ci\n\nREM why\n:: and why\nnpm run a ^\n--flag\nremove-it\n";
    assert.equal(asOneCommand(script), "(npm ci) && (npm run a --flag) && (remove-it)");
    assert.equal(asOneCommand("npm test\n"), "npm test");
  });

  it("writes a path on a drive in POSIX form, and leaves a POSIX path alone", () => {
    assert.equal(inPosixForm("C:\\Users\\Ada L\\inbox"), "/c/Users/Ada L/inbox");
    assert.equal(inPosixForm("/home/a\\b"), "/home/a\\b");
  });
});
