import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { test } from "node:test";
import { FACT, FLAGS, filler, PI, until, World } from "./harness.ts";
import { allText } from "./provider.ts";

test("/recap compacts, lists, shows, recalls and restores", async (t) => {
  const world = await World.create(t);
  const pi = world.start();
  await pi.converse();
  await pi.command("/recap compact --summary Refunds are in; invoices are next.");
  assert.match(await pi.command("/recap summary"), /Refunds are in; invoices are next\./);
  assert.match(await pi.command("/recap history"), /^1 +#1-#\d+ +manual/m);
  assert.match(await pi.command("/recap"), /checkpoints +1, which save/);
  assert.ok((await pi.command("/recap view 1")).includes(`> ${FACT}`));

  await pi.say("Go on.");
  assert.ok(!allText(world.provider.last).includes(FACT));
  await pi.command("/recap recall staging ledger");
  await pi.say("Go on.");
  assert.ok(allText(world.provider.last).includes(FACT));
  await pi.command("/recap restore #4");
  await pi.say("Go on.");
  assert.ok(allText(world.provider.last).includes("> more item 39"));
});

test("/recap off holds across a restart, and /recap on ends it", async (t) => {
  const world = await World.create(t, { recap: { threshold: 3000 } });
  let pi = world.start();
  await pi.command("/recap off");
  await pi.converse();
  const file = await pi.file();
  await pi.quit();
  pi = world.start("--session", file);
  await pi.say("More.", { text: filler("more", 30) });
  assert.deepEqual(await pi.compactions(), []);
  await pi.command("/recap on");
  await pi.say("And more.");
  assert.equal((await pi.compactions()).length, 1);
});

test("/recap check names an extension that compacts too", async (t) => {
  const world = await World.create(t);
  assert.equal(await world.start().command("/recap check"), "No conflicts found.");
  const rival = `export default (pi) => pi.registerCommand("smart-compact", { handler() {} });`;
  const pi = world.start("-e", world.write("rival.ts", rival));
  assert.match(await pi.command("/recap check"), /^The command smart-compact of .*rival\.ts overlaps/);
});

const noTmux = spawnSync("tmux", ["-V"]).error && "tmux is not installed";

test("the terminal shows the widget and the commands", { skip: noTmux }, async (t) => {
  let world: World;
  const tmux = (...args: string[]) =>
    execFileSync("tmux", ["-u", "-S", `${world.home}/tmux`, ...args], { env: world.env, encoding: "utf8" });
  t.after(() => tmux("kill-server"));
  world = await World.create(t);
  const screen = () => tmux("capture-pane", "-p");
  const shows = (pattern: RegExp) => until(`${pattern} on the screen`, () => pattern.test(screen()));
  const type = async (line: string, then: RegExp) => {
    tmux("send-keys", "-l", `${line} `); // the space closes the list of completions
    await until("the echo", () => screen().includes(line));
    tmux("send-keys", "Enter");
    await shows(then);
  };
  tmux("new-session", "-d", "-x120", "-y70", "-c", world.project, process.execPath, PI, ...FLAGS, ...world.load);
  await shows(/recap \S+ · low · ○ idle · .*\/32k · 0 checkpoints · 0 saved · turn 0/);

  world.provider.script.push(
    { calls: [["read", { path: "notes.txt" }]] },
    { text: "Read." },
    { text: filler("a", 25) },
  );
  await type("Read the notes.", /turn 2/);
  await type("Say more.", /turn 3/);
  await type("/recap compact", /1 checkpoint · \S+ saved/);
  await type("/recap history", /1 +#1-#\d+ +manual +distill/);
  await type("/recap recall staging ledger", /48213/);
  await type("/recap off", /· off ·/);
  await type("/recap help", /\/recap restore/);
  t.diagnostic(process.env.RECAP_SHOW ? screen() : "set RECAP_SHOW=1 to see the screen");
});
