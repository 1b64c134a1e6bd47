// The extension under a stopwatch, for bench.ts. /timings reports what was measured since it last did.

import { readFileSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import recap from "../src/recap.ts";

export default function timed(pi: ExtensionAPI): void {
  let times: Record<string, number[]> = {};
  const record = (name: string, began: number) => {
    times[name] = [...(times[name] ?? []), performance.now() - began];
  };
  const on = pi.on as (event: string, handler: (...args: unknown[]) => unknown) => unknown;
  const timedOn: typeof on = (event, handler) =>
    on(event, async (...args) => {
      const began = performance.now();
      const result = await handler(...args);
      record(event, began);
      return result;
    });
  if (!process.env.WITHOUT_RECAP) recap({ ...pi, on: timedOn as typeof pi.on });

  // From a reply's end to the run's, which takes in what pi does only because a turn_end handler exists.
  let replied = 0;
  pi.on("message_end", () => {
    replied = performance.now();
  });
  pi.on("agent_end", () => record("reply to end", replied));

  pi.registerCommand("timings", {
    async handler(file, ctx) {
      const lines = readFileSync(file, "utf8").trimEnd().split("\n");
      for (let i = 0; i < 9; i++) {
        const began = performance.now();
        for (const line of lines) JSON.parse(line);
        record("parse", began);
      }
      ctx.ui.notify(JSON.stringify(times));
      times = {};
    },
  });
}
