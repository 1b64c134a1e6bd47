import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { FACT, filler, until, World } from "./harness.ts";
import { textOf } from "./provider.ts";

/** An orphan that has ended may stay a zombie, which signals cannot tell from a running process. */
function running(pid: number): boolean {
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);
}

test("a killed sidecar is started again, and nothing is lost", async (t) => {
  const world = await World.create(t);
  const pi = world.start();
  await pi.converse();
  process.kill(world.sidecar, "SIGKILL");
  assert.equal((await pi.send("compact")).details.recap.reason, "manual");
  assert.match(pi.notices.join("\n"), /recap stopped and is being started again/);

  await pi.say("Go on.", () => {
    process.kill(world.sidecar, "SIGKILL");
    return { calls: [["history_grep", { pattern: "port \\d+" }]] };
  });
  assert.ok(textOf(world.provider.last.messages.at(-1)).includes(FACT));
  assert.deepEqual(world.provider.summaries, []);
});

test("a sidecar killed while a model writes the summary writes it again", async (t) => {
  const world = await World.create(t, { recap: { compactor: "twophase" } });
  const pi = world.start();
  await pi.converse();
  world.provider.summarize = () => {
    if (world.provider.summaries.length > 1) return { text: "nothing" };
    process.kill(world.sidecar, "SIGKILL");
    return { hang: true };
  };
  assert.match((await pi.send("compact")).summary, /Never touch the files/);
});

test("a hung sidecar costs one wait, and cannot keep pi from exiting", async (t) => {
  const world = await World.create(t);
  world.env.RECAP_TIMEOUT = "3";
  const pi = world.start();
  await pi.converse();
  process.kill(world.sidecar, "SIGSTOP");
  await pi.say("The password hint is marmalade.");
  await pi.say("Go on.");
  assert.equal(pi.notices.filter((notice) => notice.includes("no answer in 3 s")).length, 1);
  assert.match(pi.widget, /unavailable/);
  assert.match(await pi.command("/recap search marmalade"), /password hint/);

  const { sidecar } = world;
  process.kill(sidecar, "SIGSTOP");
  await pi.quit();
  assert.ok(!running(sidecar));
});

test("the sidecar ends with a pi that is killed", async (t) => {
  const world = await World.create(t);
  const pi = world.start();
  await pi.say("Hello.");
  assert.ok(running(world.sidecar));
  await pi.kill();
  await until("the sidecar to stop", () => !running(world.sidecar));
});

test("without recap or Go, pi says what to do and compacts by itself", async (t) => {
  const world = await World.create(t);
  Object.assign(world.env, { RECAP_BIN: undefined, PATH: `.:${world.home}/empty` });
  world.write("shop/recap", "#!/bin/sh\n: > ran\n", 0o755);
  const pi = world.start();
  await pi.converse();
  assert.equal(pi.notices.length, 1);
  assert.match(pi.notices[0] ?? "", /Install Go 1\.26.*or set RECAP_BIN/);
  assert.match((await pi.send("compact")).summary, /A summary that a model wrote/);
  assert.ok(!existsSync(`${world.project}/ran`));
});

test("print mode answers whatever is wrong with the sidecar, and names it", async (t) => {
  const world = await World.create(t);
  const faults: [NodeJS.ProcessEnv, RegExp][] = [
    [{ RECAP_BIN: `${world.home}/absent` }, /cannot run .*absent/],
    [{ RECAP_BIN: world.write("other", "#!/bin/sh\necho Usage: recap; read line\n", 0o755) }, /does not speak/],
    [{ RECAP_TIER: "huge" }, /RECAP_TIER: tier cannot be "huge"/],
    [{ RECAP_DIR: `${world.project}/notes.txt` }, /notes\.txt/],
  ];
  const healthy = { ...world.env, RECAP_TIER: undefined };
  for (const [env, notice] of faults) {
    Object.assign(world.env, healthy, env);
    const { stdout, stderr } = await world.print("Hello.");
    assert.equal(stdout, "Done.\n");
    assert.match(stderr, notice);
  }
});

test("the log rotates and is private", async (t) => {
  const world = await World.create(t);
  const log = world.write("agent/recap/recap.log", filler("old", 30_000));
  await world.print("Hello.");
  assert.ok(existsSync(`${log}.1`) && statSync(log).size < 1000);
  assert.equal(statSync(log).mode & 0o777, 0o600);
});

test("a prompt does not wait for a build, and a failed build says why", async (t) => {
  const world = await World.create(t);
  const go = world.write(
    "bin/go",
    `#!/bin/sh\nuntil [ -e "$HOME/go" ]; do /bin/sleep 0.05; done; echo no network >&2; exit 1`,
    0o755,
  );
  Object.assign(world.env, { RECAP_BIN: undefined, PATH: dirname(go) });
  const pi = world.start();
  await pi.say("Hello.");
  world.write("go", "");
  await until("the notice", () => pi.notices.some((notice) => /go build .* failed in .*: no network/.test(notice)));
});
