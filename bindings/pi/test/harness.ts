// Runs the real pi, with the real recap, in a scratch home.

import assert from "node:assert/strict";
import { type ChildProcessWithoutNullStreams, execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { CompactionEntry, SessionEntry } from "@earendil-works/pi-coding-agent";
import { Provider, type Step } from "./provider.ts";

export const ROOT = join(import.meta.dirname, "../../..");
export const RECAP = join(ROOT, "bin/recap");
export const EXTENSION = join(ROOT, "bindings/pi/src/recap.ts");
export const PI = realpathSync(join(ROOT, "bindings/pi/node_modules/.bin/pi"));
export const FLAGS = ["--model", "mock/main", "-ns", "-np", "-nc"];

/** A fact that no summary keeps, since it stands in the middle of a tool's output. */
export const FACT = "the staging ledger listens on port 48213";

export async function until<T>(what: string, probe: () => T, patienceMs = 30_000): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await sleep(5)) {
    const found = probe();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export function filler(topic: string, lines: number): string {
  return Array.from({ length: lines }, (_, i) => `${topic} item ${i}: nothing of note in this row`).join("\n");
}

/** A user's machine: a home, a project and a provider. */
export class World {
  readonly provider = new Provider();
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "recap-pi-")));
  readonly project = join(this.home, "shop");
  readonly agentDir = join(this.home, "agent");
  readonly store = join(this.home, "store");
  readonly env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    HOME: this.home,
    PI_CODING_AGENT_DIR: this.agentDir,
    PI_OFFLINE: "1",
    NODE_COMPILE_CACHE: join(ROOT, "bindings/pi/node_modules/.cache/node"),
    RECAP_BIN: RECAP,
    RECAP_DIR: this.store,
  };
  /** How pi comes by the extension. */
  load = ["-ne", "-e", EXTENSION];
  readonly #running: Pi[] = [];

  static async create(t: { after(fn: () => unknown): void }, settings: object = {}, window = 32_000): Promise<World> {
    const world = new World();
    t.after(() => world.#close());
    const models = ["main", "cheap", "spare"].map((id) => ({ id, contextWindow: window, maxTokens: 2000 }));
    const mock = { baseUrl: await world.provider.listen(), api: "openai-completions", apiKey: "none", models };
    world.write("agent/models.json", { providers: { mock } });
    world.write("agent/settings.json", {
      compaction: { reserveTokens: 4000, keepRecentTokens: 200 },
      retry: { enabled: false },
      cacheWarming: "off",
      ...settings,
    });
    world.write("shop/notes.txt", `${filler("note", 40)}\n${FACT}\n${filler("more", 40)}`);
    return world;
  }

  write(path: string, content: string | object, mode = 0o644): string {
    const file = join(this.home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content), { mode });
    return file;
  }

  start(...args: string[]): Pi {
    const argv = [PI, "--mode", "rpc", ...FLAGS, ...this.load, ...args];
    const pi = new Pi(this.provider, spawn(process.execPath, argv, { cwd: this.project, env: this.env }));
    this.#running.push(pi);
    return pi;
  }

  /** Runs pi to its end. */
  run(...args: string[]): Promise<{ stdout: string; stderr: string }> {
    const done = promisify(execFile)(process.execPath, [PI, ...args], { cwd: this.project, env: this.env });
    done.child.stdin?.end();
    return done;
  }

  print(prompt: string, ...args: string[]) {
    return this.run("-p", prompt, ...FLAGS, ...this.load, ...args);
  }

  recap(...args: string[]): string {
    return execFileSync(RECAP, args, { cwd: this.project, env: this.env, encoding: "utf8" });
  }

  get log(): string {
    return readFileSync(join(this.agentDir, "recap/recap.log"), "utf8");
  }

  /** The process id of the latest sidecar, as its log gives it. */
  get sidecar(): number {
    return Number([...this.log.matchAll(/ pid=(\d+)/g)].at(-1)?.[1]);
  }

  async #close(): Promise<void> {
    await Promise.all(this.#running.map((pi) => pi.quit()));
    this.provider.close();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
    assert.deepEqual(this.provider.refused, []);
    for (const pi of this.#running) assert.deepEqual(pi.events("extension_error"), []);
  }
}

// biome-ignore lint/suspicious/noExplicitAny: pi's RPC records have many shapes
type Event = Record<string, any>;

/** pi in RPC mode. */
export class Pi {
  readonly #provider: Provider;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #closed: Promise<unknown>;
  readonly #events: Event[] = [];
  #id = 0;

  constructor(provider: Provider, child: ChildProcessWithoutNullStreams) {
    this.#provider = provider;
    this.#child = child;
    this.#closed = once(child, "close");
    child.stderr.pipe(process.stderr, { end: false });
    let partial = "";
    child.stdout.setEncoding("utf8").on("data", (chunk) => {
      const lines = (partial + chunk).split("\n");
      partial = lines.pop() ?? "";
      this.#events.push(...lines.map((line) => JSON.parse(line)));
    });
  }

  events(type: string): Event[] {
    return this.#events.filter((event) => event.type === type);
  }

  get notices(): string[] {
    return this.events("extension_ui_request").flatMap((event) => (event.method === "notify" ? [event.message] : []));
  }

  get widget(): string {
    const shown = this.events("extension_ui_request").findLast((event) => event.method === "setWidget");
    return shown?.widgetLines?.join("\n") ?? "";
  }

  /** Sends a command and returns its data, or throws its error. */
  async send(type: string, fields: object = {}): Promise<Event> {
    const id = String(++this.#id);
    this.#child.stdin.write(`${JSON.stringify({ id, type, ...fields })}\n`);
    const response = await until(`the response to ${type}`, () => this.events("response").find((r) => r.id === id));
    if (!response.success) throw new Error(response.error);
    return response.data;
  }

  /** Sends a prompt, which the model answers as scripted, and waits for the run to end. */
  async say(message: string, ...script: Step[]): Promise<void> {
    this.#provider.script.push(...script);
    const runs = this.events("agent_settled").length;
    await this.send("prompt", { message });
    await until("the run to end", () => this.events("agent_settled").length > runs);
    assert.deepEqual(this.#provider.script, [], "the run ended before its script");
  }

  /** Runs a slash command and returns what it showed. */
  async command(message: string): Promise<string> {
    const shown = this.notices.length;
    await this.send("prompt", { message });
    return this.notices.slice(shown).join("\n");
  }

  /** Holds a conversation in which the agent reads FACT, and which is long enough to compact. */
  async converse(): Promise<void> {
    await this.say(
      "Add partial refunds to the orders API. Never touch the files under api/gen.",
      { calls: [["read", { path: "notes.txt" }]] },
      { calls: [["write", { path: "refund.go", content: "package shop\n" }]] },
      { text: "Refunds take line items now." },
    );
    await this.say(`Now look at the invoices.\n${filler("invoice", 30)}`, { text: filler("answer", 30) });
  }

  async file(): Promise<string> {
    return (await this.send("get_state")).sessionFile;
  }

  async entries(): Promise<SessionEntry[]> {
    return readEntries(await this.file());
  }

  async compactions(): Promise<CompactionEntry[]> {
    return (await this.entries()).filter((entry) => entry.type === "compaction");
  }

  async quit(): Promise<void> {
    this.#child.stdin.end();
    await this.#closed;
  }

  async kill(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.#closed;
  }
}

export function readEntries(file: string): SessionEntry[] {
  return readFileSync(file, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}
