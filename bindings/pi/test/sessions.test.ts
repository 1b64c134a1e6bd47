import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { FACT, filler, type Pi, World } from "./harness.ts";
import { allText, assertEachExtendsTheLast, textOf } from "./provider.ts";

async function grep(world: World, pi: Pi, pattern: string): Promise<string> {
  await pi.say("Look it up.", { calls: [["history_grep", { pattern }]] }, { text: "Looked." });
  return textOf(world.provider.last.messages.at(-1));
}

async function entryOf(pi: Pi, text: string): Promise<string | undefined> {
  return (await pi.entries()).find((entry) => entry.type === "message" && JSON.stringify(entry).includes(text))?.id;
}

/** pi's RPC mode has no tree navigation of its own. */
function navigator(world: World): string[] {
  const source = `export default (pi) => pi.registerCommand("goto", { handler: (id, ctx) => ctx.navigateTree(id) });`;
  return ["-e", world.write("goto.ts", source)];
}

test("a resumed session sends the same prefix and keeps its history, even if the store was lost", async (t) => {
  const world = await World.create(t);
  let pi = world.start();
  await pi.converse();
  await pi.send("compact");
  await pi.say("Go on.");
  const file = await pi.file();

  for (const lost of [false, true]) {
    await pi.quit();
    if (lost) rmSync(world.store, { recursive: true });
    pi = world.start("--session", file);
    assert.match(await grep(world, pi, "listens on port \\d"), /^#4 tool.*48213/m);
    assert.match(await pi.command("/recap history"), /^1 +#1-#\d+/m);
  }
  assertEachExtendsTheLast(world.provider.requests.slice(4));
});

test("navigation follows the branch, and a fork keeps the ids that its summary cites", async (t) => {
  const world = await World.create(t);
  const pi = world.start(...navigator(world));
  await pi.say("Hello.", { text: "Hello to you." });
  await pi.say("Try a CSV export.", { text: "The abandoned exporter is written." });
  await pi.command(`/goto ${await entryOf(pi, "Hello to you.")}`);
  await pi.converse();
  await pi.send("compact");
  assert.match(await grep(world, pi, "abandoned expor+ter"), /Nothing found/);
  const id = (await grep(world, pi, "listens on port \\d")).match(/^#\d+/m)?.[0];

  const parent = await pi.file();
  await pi.say("The last word.");
  await pi.send("fork", { entryId: await entryOf(pi, "The last word.") });
  await pi.say("In the fork.", { calls: [["history_expand", { id, before: 0, after: 0 }]] }, { text: "Read." });
  assert.notEqual(await pi.file(), parent);
  assert.ok(textOf(world.provider.last.messages.at(-1)).includes(FACT));
  assert.match(await grep(world, pi, "The last wor[d]"), /Nothing found/);
  assert.match(pi.widget, /1 checkpoint ·/);
});

test("going back to before a compaction undoes it", async (t) => {
  const world = await World.create(t);
  const pi = world.start(...navigator(world));
  await pi.converse();
  await pi.send("compact");
  await pi.command(`/goto ${await entryOf(pi, "answer item 0")}`);
  await pi.say("Go on.", { text: filler("again", 30) });
  assert.ok(allText(world.provider.last).includes(FACT));
  assert.match(pi.widget, /0 checkpoints/);
  assert.match((await pi.send("compact")).summary, /Never touch the files/);
  await pi.say("And on.");
  assert.match(pi.widget, /1 checkpoint ·/);
});

test("a session that pi compacted by itself is adopted whole", async (t) => {
  const world = await World.create(t);
  const withRecap = world.load;
  world.load = ["-ne"];
  const plain = world.start();
  await plain.converse();
  await plain.send("compact");
  const file = await plain.file();
  await plain.quit();

  world.load = withRecap;
  const pi = world.start("--session", file);
  assert.match(await pi.command("/recap check"), /not recap's/);
  assert.ok((await grep(world, pi, "listens on port \\d")).includes(FACT));
  await pi.say("More.", { text: filler("more", 30) });
  assert.match((await pi.send("compact")).summary, /Never touch the files under api\/gen/);
});

test("a session without a file works alike", async (t) => {
  const world = await World.create(t);
  const pi = world.start("--no-session");
  await pi.converse();
  await pi.send("compact");
  assert.ok((await grep(world, pi, "listens on port \\d")).includes(FACT));
});

test("a last turn that pi did not wait for is archived before it exits", async (t) => {
  const world = await World.create(t);
  const pi = world.start();
  await pi.say("Good morning.");
  await pi.say("Name the colour.", { text: "It is vermilion." });
  await pi.quit();
  const found = execFileSync(world.env.RECAP_BIN ?? "", ["grep", "--all", "--dir", world.store, "vermilion"]);
  assert.match(String(found), /It is vermilion/);
});
