#!/usr/bin/env node
// Starts the binary from this platform's package, and ends as it does.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";

const require = createRequire(import.meta.url);
const isWindows = process.platform === "win32";

/**
 * Exits with 2, since 1 would mean that a test failed.
 * @param {string} message
 * @param {string} hint
 * @returns {never}
 */
function refuse(message, hint) {
  console.error(`error: ${message}\nhint: ${hint}`);
  process.exit(2);
}

/** @returns {string} */
function findBinary() {
  /** @type {{ version: string, peerDependencies: Record<string, string> }} */
  const { version, peerDependencies } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));
  const platform = `${process.platform}-${process.arch}`;
  const name = `elenchos-cli-${platform}`;
  if (!(name in peerDependencies)) {
    refuse(`Elenchos has no binary for ${platform}`, "build it from source with `cargo install`");
  }
  const hint = `install the file ${name}-${version}.tgz in the same way as elenchos-cli, without --omit=optional`;
  try {
    /** @type {string} */
    const found = require(`${name}/package.json`).version;
    if (found !== version) refuse(`${name} is version ${found}, but elenchos-cli is ${version}`, hint);
    return require.resolve(`${name}/elenchos${isWindows ? ".exe" : ""}`);
  } catch {
    refuse(`the package ${name}, which holds the binary, is not installed`, hint);
  }
}

const binary = findBinary();
/** @type {NodeJS.Signals[]} */
const signals = isWindows ? ["SIGINT", "SIGBREAK", "SIGHUP"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
for (const signal of signals) {
  // On Windows the console tells the child itself, and `kill` would end it before it could tidy up.
  process.on(signal, () => isWindows || child.kill(signal));
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => refuse(`${binary} could not be started: ${error.message}`, "install its package again"));
child.on("exit", (code, signal) => {
  if (signal === null) process.exit(code);
  // The code is for a signal that Node ignores, such as SIGPIPE.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
