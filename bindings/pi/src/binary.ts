import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const EXE = process.platform === "win32" ? ".exe" : "";

/** Returns the recap program: $RECAP_BIN, the one on PATH, or one built from this package into cacheDir. */
export async function findBinary(cacheDir: string, onBuild: () => void, signal: AbortSignal): Promise<string> {
  const found = process.env.RECAP_BIN || onPath("recap");
  if (found) return found;

  const built = join(cacheDir, `recap-${createHash("sha256").update(ROOT).digest("hex").slice(0, 8)}${EXE}`);
  if ((statSync(built, { throwIfNoEntry: false })?.mtimeMs ?? 0) > lastChange(ROOT)) return built;

  const go = onPath("go");
  if (!go) {
    throw new Error(
      "neither recap nor Go is on PATH. Install Go 1.26 or later (https://go.dev/dl/) and restart pi, " +
        "which then builds recap; or set RECAP_BIN to a recap program",
    );
  }
  onBuild();
  mkdirSync(cacheDir, { recursive: true, mode: 0o700 });
  const partial = `${built}.${process.pid}`; // another pi may be building too
  await promisify(execFile)(go, ["build", "-o", partial, "./cmd/recap"], { cwd: ROOT, signal }).catch((error) => {
    throw new Error(`"go build ./cmd/recap" failed in ${ROOT}: ${error.stderr?.trim() || error.message}`);
  });
  renameSync(partial, built);
  return built;
}

/** Searches PATH, except relative folders, through which a project could supply the program. */
function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, name + EXE)).find((path) => existsSync(path) && statSync(path).isFile());
}

/** Returns when the program's source last changed, as it does on `pi update`. */
function lastChange(dir: string): number {
  const times = readdirSync(dir, { withFileTypes: true }).map((entry) => {
    if (entry.name.startsWith(".") || entry.name === "node_modules") return 0;
    return entry.isDirectory() ? lastChange(join(dir, entry.name)) : statSync(join(dir, entry.name)).mtimeMs;
  });
  return Math.max(0, ...times);
}
