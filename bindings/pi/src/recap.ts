// recap for pi. This file only carries events to `recap serve` and its answers back.
//
// Every change to the context is an entry in pi's own session, never a rewrite of one request. So the
// prompt cache stays warm, and the session reads the same with recap gone.

import type { ExtensionAPI, ExtensionContext, SourceInfo } from "@earendil-works/pi-coding-agent";
import type { Effects, Offer, Opened } from "./protocol.ts";
import { Sidecar } from "./sidecar.ts";

export default function recap(pi: ExtensionAPI): void {
  let commands: Opened["commands"] = [];

  const sidecar = new Sidecar(pi, (opened) => {
    commands = opened.commands;
    for (const { name, description, schema } of opened.tools) {
      pi.registerTool({
        name,
        label: name,
        description,
        parameters: schema,
        async execute(_id, args, signal, _onUpdate, ctx) {
          const { result } = await sidecar.call(ctx, "tool", { name, args }, signal);
          if (!result || result.failed) throw new Error(result?.text ?? "recap is unavailable. Go on without it.");
          return { content: [{ type: "text", text: result.text }], details: undefined, terminate: result.terminate };
        },
      });
    }
  });

  pi.registerFlag("compaction-model", {
    type: "string",
    description: "Model that writes compaction summaries, as provider/id",
  });

  // Not awaited, as a first start may have to build recap. Later calls queue behind it.
  pi.on("session_start", (_event, ctx) => {
    // By the time that it answers the session may be gone, and ctx then throws.
    sidecar
      .call(ctx, "sync", { starting: ctx.hasUI })
      .then((effects) => carryOut(ctx, effects))
      .catch(() => {});
  });
  const changed = (_event: unknown, ctx: ExtensionContext) => {
    sidecar.dropSlack();
    void sidecar.call(ctx, "sync", {});
  };
  pi.on("session_tree", changed);
  pi.on("session_compact", changed);
  pi.on("model_select", changed);
  pi.on("session_shutdown", () => sidecar.close());

  pi.on("before_agent_start", async (event, ctx) => {
    const { message } = await sidecar.call(ctx, "prompt", { text: event.messageType === "user" ? event.prompt : "" });
    return { message };
  });

  pi.on("turn_end", async (event, ctx) => {
    const { message, toolResults } = event;
    if (message.role === "assistant") {
      const added = JSON.stringify([message.content, toolResults.map((result) => result.content)]).length / 2;
      if (sidecar.spend(added, message.usage.totalTokens)) return void sidecar.call(ctx, "sync", {});
    }
    const { entries = [] } = await sidecar.call(ctx, "turn", {}, ctx.signal);
    return { entries: [...event.entries, ...entries] };
  });

  pi.on("session_before_compact", async ({ reason, customInstructions, preparation, signal }, ctx) => {
    const request = { reason, instructions: customInstructions, firstKept: preparation.firstKeptEntryId };
    const { compaction, cancel } = await sidecar.call(ctx, "compact", request, signal);
    if (compaction) return { compaction: { ...compaction, tokensBefore: preparation.tokensBefore } };
    return cancel || signal.aborted ? { cancel: true } : undefined;
  });

  pi.registerCommand("recap", {
    description: "Compaction, history and recall (/recap help)",
    getArgumentCompletions: (prefix) => commands.filter(({ value }) => value.startsWith(prefix)),
    async handler(line, ctx) {
      const offers = [...pi.getAllTools().map(offer("tool")), ...pi.getCommands().map(offer("command"))];
      await carryOut(ctx, await sidecar.call(ctx, "command", { line, offers, packages: pi.getSettings().packages }));
    },
  });

  async function carryOut(ctx: ExtensionContext, { startCompaction, message, triggerTurn = false }: Effects) {
    if (triggerTurn && !ctx.isIdle()) return; // the user has taken up the run
    if (startCompaction) {
      await new Promise((done) => ctx.compact({ ...startCompaction, onComplete: done, onError: done }));
    }
    if (message) pi.sendMessage(message, { triggerTurn });
  }
}

function offer(kind: Offer["kind"]) {
  return (item: { name: string; sourceInfo: SourceInfo }): Offer => ({
    kind,
    name: item.name,
    source: item.sourceInfo.path,
  });
}
