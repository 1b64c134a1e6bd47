import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream, existsSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { RECAP, ROOT, World } from "./harness.ts";

async function offeredTools(world: World): Promise<{ tools?: string[]; stderr: string }> {
  const { stderr } = await world.print("Hello.");
  return { tools: world.provider.last.tools?.map((tool) => tool.function.name), stderr };
}

test("installed from a local path, the extension builds recap once", async (t) => {
  const world = await World.create(t);
  const go = JSON.parse(execFileSync("go", ["env", "-json"], { encoding: "utf8" }));
  const withoutRecap = process.env.PATH?.split(delimiter).filter((folder) => !existsSync(join(folder, "recap")));
  for (const name of ["GOCACHE", "GOMODCACHE", "GOFLAGS", "CGO_ENABLED"]) world.env[name] = go[name];
  Object.assign(world.env, {
    RECAP_BIN: undefined,
    PATH: [join(go.GOROOT, "bin"), ...(withoutRecap ?? [])].join(delimiter),
  });
  world.load = [];
  await world.run("install", ROOT);

  const first = await offeredTools(world);
  assert.match(first.stderr, /Building recap with Go/);
  assert.ok(first.tools?.includes("history_recall"));
  assert.deepEqual(await offeredTools(world), { tools: first.tools, stderr: "" });
  assert.equal(readdirSync(join(world.agentDir, "recap/bin")).length, 1);
});

test("installed from a git URL, the extension finds recap on PATH", async (t) => {
  const world = await World.create(t);
  const served = join(world.home, "served");
  const repository = join(served, "someone/recap.git");
  const git = (...args: string[]) =>
    execFileSync("git", ["--git-dir", repository, "--work-tree", ROOT, ...args], { cwd: ROOT, env: world.env });
  execFileSync("git", ["init", "--quiet", "--bare", repository], { env: world.env });
  git("add", ".");
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message", "Snapshot");
  git("repack", "-adq");
  git("update-server-info");
  const server = createServer((request, response) => {
    const file = createReadStream(join(served, new URL(request.url ?? "", "http://localhost").pathname));
    file.on("error", () => response.writeHead(404).end()).pipe(response);
  });
  t.after(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");

  const bin = dirname(world.write("bin/placeholder", ""));
  symlinkSync(RECAP, join(bin, "recap"));
  Object.assign(world.env, {
    RECAP_BIN: undefined,
    PATH: bin + delimiter + process.env.PATH,
    npm_config_offline: "true",
  });
  world.load = [];
  await world.run("install", `http://localhost:${(server.address() as AddressInfo).port}/someone/recap.git`);

  const { tools, stderr } = await offeredTools(world);
  assert.equal(stderr, "");
  assert.ok(tools?.includes("history_recall"));
});
