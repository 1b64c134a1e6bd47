// Times the extension's handlers inside pi on a real session, against JSON.parse of that file in the same process.
// The session is the argument, or else pi/pi-mono-1.jsonl under $RECAP_SESSIONS.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { filler, World } from "./harness.ts";

const RUNS = 3;
const TURNS = 20;

const source = process.argv[2] ?? join(process.env.RECAP_SESSIONS ?? "", "pi/pi-mono-1.jsonl");
const quantile = (values: number[], q: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(q * values.length)] ?? Number.NaN;

async function measure(withRecap: boolean): Promise<Record<string, number[]>> {
  let close: () => unknown = () => {};
  const settings = { compaction: { keepRecentTokens: 20_000 } };
  const world = await World.create({ after: (fn) => (close = fn) }, settings, 20_000_000);
  // Without its compactions, all of the session is in the context and has to be summarised.
  const [header = "", ...entries] = readFileSync(source, "utf8").split("\n");
  const lines = entries.map((line) => line.replace(/^\{"type":"compaction"/, '{"type":"custom","customType":"was"'));
  const file = world.write(
    "session.jsonl",
    [JSON.stringify({ ...JSON.parse(header), cwd: world.project }), ...lines].join("\n"),
  );
  world.load = ["-ne", "-e", join(import.meta.dirname, "timed.ts")];
  world.provider.strict = false; // real sessions have calls that were never answered
  if (!withRecap) world.env.WITHOUT_RECAP = "1";

  const pi = world.start("--session", file);
  await pi.say("Good morning.");
  await sleep(500); // a user types
  await pi.command(`/timings ${source}`);
  for (let turn = 0; turn < TURNS; turn++)
    await pi.say(`Why does the renderer flicker on resize ${turn}?`, { text: filler("reason", 20) });
  if (withRecap) await pi.send("compact");
  const before = JSON.parse(await pi.command(`/timings ${source}`));
  for (let turn = 0; turn < TURNS; turn++)
    await pi.say(`How did we handle bash output truncation ${turn}?`, { text: filler("reason", 20) });
  const after = JSON.parse(await pi.command(`/timings ${source}`));
  await close();
  return { ...before, "prompt after": after.before_agent_start, "turn after": after.turn_end };
}

const runs: Record<string, number[]>[] = [];
const bare: Record<string, number[]>[] = [];
for (let run = 0; run < RUNS; run++) {
  runs.push(await measure(true));
  bare.push(await measure(false));
}

// On a busy machine the median is mostly the wait for a core, and the fastest tenth says more.
const columns = { median: 0.5, "fastest tenth": 0.1 };
for (const [column, q] of Object.entries(columns)) {
  const ms = (name: string, of = runs) =>
    quantile(
      of.flatMap((times) => times[name] ?? []),
      q,
    );
  const rows = {
    "JSON.parse of the file": ms("parse"),
    "turn handler": ms("turn_end"),
    "prompt and turn handlers": ms("before_agent_start") + ms("turn_end"),
    "the same after a compaction, with hints": ms("prompt after") + ms("turn after"),
    "turn handler, with pi's work to call it": ms("reply to end") - ms("reply to end", bare),
    compaction: ms("session_before_compact"),
  };
  console.log(`\n${column}`);
  for (const [name, time] of Object.entries(rows)) {
    console.log(`${name.padEnd(42)}${time.toFixed(2).padStart(8)} ms${(time / ms("parse")).toFixed(2).padStart(8)}x`);
  }
}
