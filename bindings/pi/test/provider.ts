// A scripted OpenAI-compatible provider on loopback. Like a real one, it refuses an invalid message list.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface Message {
  role: string;
  content: string | { text?: string }[] | null;
  tool_calls?: { id: string }[];
  tool_call_id?: string;
}

export interface Request {
  model: string;
  messages: Message[];
  tools?: { function: { name: string } }[];
}

export interface Reply {
  text?: string;
  calls?: [name: string, args: object][];
  /** The prompt tokens to report, in place of a quarter of the request's characters. */
  tokens?: number;
  error?: [status: number, message: string];
  hang?: boolean;
  afterMs?: number;
}

export type Step = Reply | ((request: Request) => Reply);

export const OVERFLOW: Reply = { error: [400, "context_length_exceeded"] };

export function textOf(message: Message | undefined): string {
  const content = message?.content ?? "";
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
}

export function allText(request: Request | undefined): string {
  assert.ok(request, "the provider got no such request");
  return request.messages.map(textOf).join("\n");
}

/** Checks what a prompt cache needs. */
export function assertEachExtendsTheLast(requests: Request[]): void {
  assert.ok(requests.length > 1);
  requests.reduce((last, next) => {
    assert.deepEqual(next.messages.slice(0, last.messages.length), last.messages);
    assert.deepEqual(next.tools, last.tools);
    return next;
  });
}

/** Says what a provider would refuse about a list. */
export function flaw(messages: Message[]): string | undefined {
  const talk = messages.filter(({ role }) => role !== "system" && role !== "developer");
  if (talk[0]?.role !== "user") return "the list does not open with a user message";
  if (talk.at(-1)?.role === "assistant") return "the list ends in a reply";
  let awaited: string[] = [];
  for (const message of talk) {
    if (message.role === "tool") {
      if (!awaited.includes(message.tool_call_id ?? "")) return `result ${message.tool_call_id} has no call`;
      // pi hides a lost result from a real provider by inventing this one.
      if (textOf(message) === "No result provided") return `the result of ${message.tool_call_id} was lost`;
      awaited = awaited.filter((id) => id !== message.tool_call_id);
      continue;
    }
    if (awaited.length > 0) break;
    awaited = message.tool_calls?.map(({ id }) => id) ?? [];
    if (awaited.length === 0 && !textOf(message).trim()) return `an empty ${message.role} message`;
  }
  return awaited.length > 0 ? `call ${awaited[0]} has no result` : undefined;
}

export class Provider {
  /** The agent's requests, which offer tools, and the summarisers', which do not. */
  readonly requests: Request[] = [];
  readonly summaries: Request[] = [];
  readonly refused: string[] = [];
  /** Replies to the agent. When they run out it is told "Done." */
  readonly script: Step[] = [];
  summarize: (request: Request) => Reply = () => ({ text: "A summary that a model wrote." });
  strict = true;
  #calls = 0;

  readonly #server = createServer(async (incoming, response) => {
    const request = (await json(incoming)) as Request;
    const problem = this.strict && flaw(request.messages);
    if (problem) this.refused.push(problem);
    (request.tools ? this.requests : this.summaries).push(request);
    const step: Step = problem
      ? { error: [400, problem] }
      : request.tools
        ? (this.script.shift() ?? {})
        : this.summarize;
    this.#respond(response, request, typeof step === "function" ? step(request) : step);
  });

  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  get last(): Request {
    const request = this.requests.at(-1);
    assert.ok(request, "the provider got no request");
    return request;
  }

  #respond(response: ServerResponse, request: Request, reply: Reply): void {
    if (reply.hang) return;
    if (reply.afterMs) {
      setTimeout(() => this.#respond(response, request, { ...reply, afterMs: 0 }), reply.afterMs);
      return;
    }
    if (reply.error) {
      const [status, message] = reply.error;
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
      return;
    }
    const tool_calls = reply.calls?.map(([name, args], index) => ({
      index,
      id: `call_${++this.#calls}`,
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    }));
    const content = reply.text ?? (tool_calls ? undefined : "Done.");
    const prompt_tokens = reply.tokens ?? Math.ceil(JSON.stringify(request).length / 4);
    const chunks = [
      { choices: [{ index: 0, delta: { role: "assistant", content, tool_calls } }] },
      { choices: [{ index: 0, delta: {}, finish_reason: tool_calls ? "tool_calls" : "stop" }] },
      { choices: [], usage: { prompt_tokens, completion_tokens: 10, total_tokens: prompt_tokens + 10 } },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`);
  }
}
