import Database from "better-sqlite3";
import { messageOf, Refusal } from "../core/refusal";

export type Sqlite = Database.Database;

const NODE_20_DRIVER = "better-sqlite3-node20";

/** Version 13 needs Node-API 10 and crashes the process without it, so Node 20 gets version 12. */
export const usesNode20Driver = Number(process.versions.napi) < 10;

/** It is an optional dependency, so npm says nothing when it cannot be downloaded or compiled. */
function node20Driver(): typeof Database {
  try {
    return require(NODE_20_DRIVER);
  } catch {
    throw new Refusal(
      `SQLite's driver for Node ${process.versions.node} is not installed.`,
      "Use Node 22.14 or later, or install a C++ compiler and then install Millwright again.",
    );
  }
}

export function openSqlite(file: string, busyTimeoutMs: number): Sqlite {
  const Driver = usesNode20Driver ? node20Driver() : Database;
  try {
    return new Driver(file, { timeout: busyTimeoutMs });
  } catch (error) {
    if (!/GLIBC(XX)?_[\d.]+' not found/.test(messageOf(error))) throw error;
    throw new Refusal(
      "This Linux is too old for Millwright's SQLite, which needs glibc 2.34.",
      "Use Ubuntu 22.04, Debian 12, RHEL 9 or later, or a container with one of them.",
    );
  }
}
