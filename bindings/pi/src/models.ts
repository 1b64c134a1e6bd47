// The sidecar's callbacks. Model calls go through pi, so recap never sees a credential.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Completion, ModelInfo } from "./protocol.ts";

type Model = NonNullable<ExtensionContext["model"]>;

export function describe(model: Model): ModelInfo {
  return { name: `${model.provider}/${model.id}`, window: model.contextWindow, maxTokens: model.maxTokens };
}

export async function answer(
  pi: ExtensionAPI,
  ctx: ExtensionContext,
  method: string,
  request: Completion,
  signal: AbortSignal,
): Promise<unknown> {
  const [provider = "", ...id] = request.model.split("/");
  const model = ctx.modelRegistry.find(provider, id.join("/"));
  if (!model) throw new Error(`pi knows no model ${request.model}; write it as provider/id`);
  if (method === "describe") return describe(model);

  const reply = await ctx.modelRegistry.complete(
    model,
    { systemPrompt: request.system, messages: [{ role: "user", content: request.user, timestamp: Date.now() }] },
    { maxTokens: request.maxTokens, signal, cacheRetention: "none" },
  );
  if (reply.usage.totalTokens > 0) pi.appendUsage({ kind: "recap", provider, model: model.id, usage: reply.usage });
  return reply;
}
