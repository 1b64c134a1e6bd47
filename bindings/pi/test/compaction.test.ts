import assert from "node:assert/strict";
import { test } from "node:test";
import { FACT, filler, readEntries, until, World } from "./harness.ts";
import { allText, assertEachExtendsTheLast, OVERFLOW, textOf } from "./provider.ts";

const RULE = /Never touch the files under api\/gen/;

test("a manual compaction calls no model, and a tool call recovers what it left out", async (t) => {
  const world = await World.create(t);
  const { provider } = world;
  const pi = world.start();
  await pi.converse();
  const { summary, details } = await pi.send("compact", { customInstructions: "the rounding of cents" });
  assert.match(summary, RULE);
  assert.match(summary, /refund\.go/);
  assert.ok(summary.includes(`Working in ${world.project}`));
  assert.match(summary, /the rounding of cents/);
  assert.equal(details.recap.reason, "manual");
  assert.deepEqual(provider.summaries, []);

  await pi.say(
    "Go on.",
    { calls: [["history_recall", { query: "staging ledger port" }]] },
    (request) => ({ calls: [["history_expand", { id: textOf(request.messages.at(-1)).match(/^#\d+/m)?.[0] }]] }),
    { text: "Found it." },
  );
  assert.ok(!allText(provider.requests[4]).includes(FACT));
  assert.ok(textOf(provider.last.messages.at(-1)).includes(`${filler("note", 40)}\n${FACT}`));

  // The ids are those that importing the file gives.
  const file = await pi.file();
  const id = world.recap("import", "--dir", `${world.home}/other`, file).trim();
  assert.equal(world.recap("show", `${id}#1-99`), world.recap("show", "--dir", `${world.home}/other`, `${id}#1-99`));
  assert.equal(world.recap("import", file).trim(), id);
  assert.doesNotMatch(world.log, /refund|ledger|invoice/i);
});

test("a question about compacted history brings a hint, which stays so that the cache does", async (t) => {
  const world = await World.create(t);
  const pi = world.start();
  await pi.converse();
  await pi.send("compact");
  await pi.say("Which port does the staging ledger listen on?");
  assert.match(textOf(world.provider.last.messages.at(-1)), /<compacted-history-hints>.*48213/s);
  await pi.say("Thanks.", { calls: [["read", { path: "refund.go" }]] });
  assertEachExtendsTheLast(world.provider.requests.slice(4));
});

test("a long tool loop is compacted as it runs and stays inside the window", async (t) => {
  const world = await World.create(t, { recap: { prune: false } }, 16_000);
  for (let i = 0; i < 30; i++) world.write(`shop/part${i}.txt`, filler(`part${i}`, 100));
  const pi = world.start();
  const reads = Array.from({ length: 30 }, (_, i) => ({
    calls: [["read", { path: `part${i}.txt` }]] as [string, object][],
  }));
  await pi.say("Read every part. Never touch the files under api/gen.", ...reads, { text: "All read." });

  const compactions = await pi.compactions();
  assert.ok(compactions.length >= 3 && compactions.length <= 10, `${compactions.length} compactions`);
  for (const { summary } of compactions) assert.match(summary, RULE);
  for (const request of world.provider.requests) assert.ok(JSON.stringify(request).length / 4 <= 12_000);
  assert.deepEqual(world.provider.summaries, []);
  assert.match(pi.widget, new RegExp(`${compactions.length} checkpoints · [\\d.]+k saved · turn 31`));
});

test("pi's own threshold gets recap's summary", async (t) => {
  const world = await World.create(t);
  const pi = world.start();
  await pi.converse();
  // A command that the user runs joins the context with no turn for recap to see.
  await pi.send("bash", { command: "seq 100000 101900 | sed 's/$/ is only a number/'" });
  await pi.send("bash", { command: "seq 200000 201900 | sed 's/$/ is only a number/'" });
  await pi.send("bash", { command: "seq 300000 301900 | sed 's/$/ is only a number/'" });
  await pi.say("Go on.", { error: [403, "not today"] });
  assert.deepEqual(
    pi.events("compaction_start").map(({ reason }) => reason),
    ["threshold"],
  );
  assert.match((await pi.compactions())[0]?.summary ?? "", RULE);
  assert.deepEqual(world.provider.summaries, []);
});

test("after an overflow the retry still holds the whole prompt", async (t) => {
  const world = await World.create(t);
  const pi = world.start();
  await pi.converse();
  const prompt = `Reconcile these.\n${filler("payment", 60)}`;
  await pi.say(prompt, OVERFLOW, { text: "Reconciled." });
  const [compaction] = await pi.compactions();
  assert.equal((compaction?.details as { recap: { reason: string } } | undefined)?.recap.reason, "overflow");
  assert.ok(world.provider.last.messages.some((message) => textOf(message) === prompt));
  assert.ok(!allText(world.provider.last).includes(FACT));
});

test("compaction.enabled: false stops automatic compaction and leaves /compact", async (t) => {
  const compaction = { enabled: false, keepRecentTokens: 200 };
  const world = await World.create(t, { compaction, recap: { threshold: 2000 } });
  const pi = world.start();
  await pi.converse();
  assert.deepEqual(await pi.compactions(), []);
  assert.match(pi.widget, /mega · off/);
  assert.match((await pi.send("compact")).summary, RULE);
});

test("set to manual, recap leaves pi its own compactions and later adopts them", async (t) => {
  const world = await World.create(t, { recap: { auto: false, threshold: 2000 } });
  const pi = world.start();
  await pi.converse();
  assert.deepEqual(await pi.compactions(), []);
  await pi.say("Go on.", OVERFLOW, { text: filler("later", 40) });
  assert.match((await pi.compactions())[0]?.summary ?? "", /A summary that a model wrote/);
  await pi.say("And more.", { text: filler("last", 40) });
  assert.match((await pi.send("compact")).summary, RULE);
});

test("oversized output is previewed, and the original stays in pi's file and in reach", async (t) => {
  const world = await World.create(t, {}, 200_000);
  world.write("shop/build.sh", "cat build.log");
  world.write("shop/build.log", `${filler("step", 450)}\n${FACT}\n${filler("step", 450)}`);
  const pi = world.start();
  await pi.say(
    "Build it.",
    { calls: [["bash", { command: "sh build.sh" }]] },
    { calls: [["history_grep", { pattern: "port \\d+" }]] },
    { text: "Built." },
  );
  const preview = textOf(world.provider.requests[1]?.messages.at(-1));
  assert.ok(preview.length <= 8000 && preview.includes("history_expand") && !preview.includes(FACT), preview);
  assert.ok(textOf(world.provider.last.messages.at(-1)).includes(FACT));
  const result = (await pi.entries()).find((entry) => entry.type === "message" && entry.message.role === "toolResult");
  assert.ok(JSON.stringify(result).includes(FACT));
});

test("the agent compacts by itself in print mode, and the run goes on", async (t) => {
  const world = await World.create(t, { recap: { firstHint: 3000 } });
  const { provider } = world;
  world.write("shop/other.txt", filler("other", 80));
  provider.script.push(
    { calls: [["save_distill_handoff", { handoff: "Next: round the remainder once." }]] },
    { calls: [["read", { path: "notes.txt" }]] },
    { calls: [["read", { path: "other.txt" }]] },
    { calls: [["compact", { instructions: "the refund rules", continueAfterCompaction: true }]] },
    { text: "Finished after compacting." },
  );
  const { stdout } = await world.print("Study the notes. Never touch the files under api/gen.");
  assert.equal(stdout, "Finished after compacting.\n");
  assert.ok(provider.requests.some((request) => /\[ctx [\d.]+k\/32k\]/.test(allText(request))));
  const summary = textOf(provider.last.messages[1]);
  assert.match(summary, RULE);
  assert.match(summary, /round the remainder once/);
  assert.ok(!allText(provider.last).includes(FACT));
});

test("an agent that wants no further turn gets none", async (t) => {
  const world = await World.create(t);
  const pi = world.start();
  await pi.converse();
  const requests = world.provider.requests.length;
  await pi.say("Tidy up.", { calls: [["compact", { summary: "Refunds are done.", continueAfterCompaction: false }]] });
  assert.equal(world.provider.requests.length, requests + 1);
  assert.match((await pi.compactions())[0]?.summary ?? "", /Refunds are done\./);
});

for (const compacted of [true, false]) {
  test(`a run that died ${compacted ? "after" : "before"} the agent's compaction goes on at restart, once`, async (t) => {
    const world = await World.create(t);
    const { provider } = world;
    const first = world.start();
    await first.converse();
    const file = await first.file();
    provider.script.push(
      { calls: [["compact", { instructions: "the cents", continueAfterCompaction: true }]] },
      { hang: true },
    );
    await first.send("prompt", { message: "Compact, then finish." });
    await until("the request after the compaction", () => provider.script.length === 0);
    await first.kill();
    if (!compacted) {
      const entries = readEntries(file);
      const kept = entries.slice(
        0,
        entries.findIndex(({ type }) => type === "compaction"),
      );
      world.write(file.slice(world.home.length), kept.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
    }

    const second = world.start("--session", file);
    await until("the run to go on", () => second.events("agent_settled").length > 0);
    assert.match(textOf(provider.last.messages[1]), /the cents/);
    assert.match(textOf(provider.last.messages.at(-1)), /Carry on/);
    assert.equal((await second.compactions()).length, 1);
    await second.quit();

    const third = world.start("--session", file);
    await third.command("/recap");
    assert.deepEqual(third.events("agent_start"), []);
  });
}
