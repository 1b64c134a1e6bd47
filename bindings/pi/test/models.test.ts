import assert from "node:assert/strict";
import { test } from "node:test";
import { until, World } from "./harness.ts";
import { allText, textOf } from "./provider.ts";

async function compactWith(world: World, ...args: string[]) {
  const pi = world.start(...args);
  await pi.converse();
  const { summary, details } = await pi.send("compact");
  const asked = world.provider.summaries.splice(0).map(({ model }) => model);
  return { pi, summary, path: details.recap.path, asked: [...new Set(asked)] };
}

test("a policy's chain runs on pi's models, past those that fail, and pi counts the cost", async (t) => {
  const world = await World.create(t);
  world.write("agent/compaction-policy.json", { models: ["nowhere/none", "mock/cheap", "mock/spare"] });
  world.provider.summarize = ({ model }) =>
    model === "cheap"
      ? { error: [429, "quota exceeded for: Add partial refunds"] }
      : { text: "goal #2: Orders need partial refunds." };
  const { pi, summary, path, asked } = await compactWith(world);
  assert.deepEqual(asked.slice(0, 2), ["cheap", "spare"]);
  assert.equal(path, "twophase");
  assert.match(summary, /Orders need partial refunds/);
  assert.match(pi.notices.join("\n"), /pi knows no model nowhere\/none.*quota exceeded/s);
  assert.ok((await pi.entries()).some((entry) => entry.type === "usage" && entry.model === "spare"));
  assert.doesNotMatch(world.log, /refunds/);
});

test("a project chooses the model only once it is trusted, and the flag beats it", async (t) => {
  const world = await World.create(t);
  world.write("shop/.pi/compaction-policy.json", { models: ["mock/spare"] });
  assert.deepEqual((await compactWith(world)).asked, []); // though pi, not having asked, calls this project trusted

  world.write("shop/.pi/settings.json", { recap: { models: ["mock/spare"] } });
  assert.deepEqual((await compactWith(world)).asked, []);
  assert.equal((await compactWith(world, "-a")).asked[0], "spare");
  assert.equal((await compactWith(world, "-a", "--compaction-model", "mock/cheap")).asked[0], "cheap");
});

test("a slow model is no hung sidecar, and aborting it leaves the session as it was", async (t) => {
  const world = await World.create(t, { recap: { compactor: "twophase" } });
  world.provider.summarize = () => ({ hang: true });
  const pi = world.start();
  await pi.converse();
  const compaction = assert.rejects(pi.send("compact"), /cancelled/);
  await until("the question to the model", () => world.provider.summaries.length > 0);
  await pi.send("abort");
  await compaction;
  await pi.say("Go on.");
  assert.equal(world.provider.summaries[0]?.model, "main");
  assert.deepEqual(await pi.compactions(), []);
  assert.deepEqual(pi.notices, []);
  assert.match(pi.widget, /0 checkpoints/);
});

test("a compaction of the agent's that the user aborts is not taken up at restart", async (t) => {
  const world = await World.create(t, { recap: { models: ["session"] } });
  world.provider.summarize = () => ({ hang: true });
  const first = world.start();
  await first.converse();
  const run = first.say("Compact.", { calls: [["compact", { continueAfterCompaction: true }]] });
  await until("the question to the model", () => world.provider.summaries.length > 0);
  await first.send("abort");
  await run;
  const file = await first.file();
  await first.quit();

  const second = world.start("--session", file);
  await second.command("/recap");
  assert.deepEqual([...second.events("agent_start"), ...second.events("compaction_start")], []);
});

test("memoryModel reviews between calls, and its failure is shown once", async (t) => {
  const world = await World.create(t, { recap: { memoryModel: "mock/cheap", memoryInterval: 1 } });
  const asked = (times: number) => until("the question to the model", () => world.provider.summaries.length >= times);
  world.provider.summarize = () => ({ error: [403, "no credit"] });
  const first = world.start();
  await first.say("Add refunds. Ann signs off.");
  for (const times of [1, 2, 3]) {
    await first.say("Go on.");
    await asked(times);
  }
  assert.equal(first.notices.filter((notice) => /memoryModel failed.*no credit/.test(notice)).length, 1);

  world.provider.summarize = ({ messages }) => ({ text: textOf(messages.at(-1)).includes("Ann") ? "2 fact" : "none" });
  await first.command("/recap memory review");
  assert.match(await first.command("/recap memory"), /\[fact\] Ann signs off\./);
  assert.deepEqual([...new Set(world.provider.summaries.map(({ model }) => model))], ["cheap"]);

  world.provider.summarize = () => ({ hang: true });
  const before = world.provider.summaries.length;
  await first.say("Go on.");
  await first.say("And again.");
  await asked(before + 1);
  assert.match(await first.command("/recap memory"), /Ann signs off/);
  await first.quit();

  await world.start().say("Who signs off?");
  assert.match(allText(world.provider.last), /<project-memory>.*Ann signs off/s);
});

for (const memoryReview of [false, true]) {
  test(`a slow memoryModel is no hung sidecar, with memoryReview ${memoryReview}`, async (t) => {
    const world = await World.create(t, { recap: { memoryModel: "mock/cheap", memoryInterval: 1, memoryReview } });
    world.env.RECAP_TIMEOUT = "3";
    world.provider.summarize = ({ messages }) =>
      textOf(messages.at(-1)).includes("Ann") ? { text: "2 fact", afterMs: 4000 } : { text: "none" };
    const pi = world.start();
    await pi.say("Add refunds. Ann signs off.");
    await pi.say("Go on.");
    assert.match(await pi.command("/recap memory review"), /Statements added/);
    assert.match(await pi.command("/recap memory"), /Ann signs off/);
  });
}
