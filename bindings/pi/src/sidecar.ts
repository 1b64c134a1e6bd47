import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CONFIG_DIR_NAME,
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  hasTrustRequiringProjectResources,
  ProjectTrustStore,
} from "@earendil-works/pi-coding-agent";
import { findBinary } from "./binary.ts";
import { appendLog } from "./log.ts";
import { answer, describe } from "./models.ts";
import type { Calls, Completion, Effects, Notice, Open, Opened, State } from "./protocol.ts";
import { PROTOCOL } from "./protocol.ts";
import { Connection, Crash, Refusal } from "./rpc.ts";

/** After a failure, routine calls are skipped for this long, so that a broken sidecar does not slow every turn. */
const REST_MS = 60_000;
const ROUTINE = new Set(["sync", "prompt", "turn"]);

/**
 * Keeps a `recap serve` process in step with one pi session. The process holds nothing that pi's
 * entries and recap's store do not, so it can be started again at any moment.
 */
export class Sidecar {
  readonly #pi: ExtensionAPI;
  readonly #onOpen: (opened: Opened) => void;
  readonly #log = join(getAgentDir(), "recap", "recap.log");
  readonly #closing = new AbortController();
  #connection?: Connection;
  #queue: Promise<unknown> = Promise.resolve();
  #building = false;
  #opened = false;
  #sent = 0;
  #slack: Effects["slack"];
  #failure?: { reason: string; at: number };

  constructor(pi: ExtensionAPI, onOpen: (opened: Opened) => void) {
    this.#pi = pi;
    this.#onOpen = onOpen;
  }

  /** Makes a call and shows its widget and notices. A failure is shown too, and has no other effect. */
  async call<M extends keyof Calls>(
    ctx: ExtensionContext,
    method: M,
    params: Calls[M],
    signal?: AbortSignal,
  ): Promise<Effects> {
    if (this.#building && ctx.hasUI && ROUTINE.has(method)) return {}; // the user need not wait for it
    const done = this.#queue.then(async (): Promise<Effects> => {
      if (this.#closing.signal.aborted) return {};
      if (this.#failure && ROUTINE.has(method) && Date.now() < this.#failure.at + REST_MS) return {};
      try {
        const effects = await this.#send(ctx, method, params, signal).catch((error) => {
          if (!(error instanceof Crash) || this.#closing.signal.aborted) throw error;
          return this.#send(ctx, method, params, signal);
        });
        this.#failure = undefined;
        if (method !== "sync" && method !== "prompt") this.#slack = effects.slack;
        if (effects.widget) ctx.ui.setWidget("recap", effects.widget.length ? effects.widget : undefined);
        for (const notice of effects.notices ?? []) notify(ctx, notice);
        return effects;
      } catch (error) {
        if (!signal?.aborted && !this.#closing.signal.aborted) this.#report(ctx, method, error as Error);
        return {};
      }
    });
    this.#queue = done.catch(() => {});
    return done;
  }

  /** Reports whether a turn that adds so many tokens, at pi's count, leaves the sidecar nothing to decide. */
  spend(added: number, count: number): boolean {
    if (!this.#slack || !count) return false;
    this.#slack.tokens -= added;
    return this.#slack.tokens > 0 && count + added < this.#slack.until;
  }

  dropSlack(): void {
    this.#slack = undefined;
  }

  /** Gives a running sidecar a second to archive the last turn. */
  async close(): Promise<void> {
    if (this.#opened) {
      const patience = new AbortController();
      await Promise.race([this.#queue, sleep(1000, undefined, patience).catch(() => {})]);
      patience.abort();
    }
    this.#closing.abort();
    await this.#connection?.close();
  }

  async #send(ctx: ExtensionContext, method: string, params: object, signal?: AbortSignal): Promise<Effects> {
    const connection = this.#connection?.alive ? this.#connection : await this.#open(ctx);
    const entries = ctx.sessionManager.getEntries();
    const state: State = {
      entries: entries.slice(this.#sent),
      leaf: ctx.sessionManager.getLeafId(),
      model: ctx.model && describe(ctx.model),
      compaction: this.#pi.getSettings().compaction,
    };
    const effects = await connection.call<Effects>(method, { ...state, ...params }, signal);
    this.#sent = entries.length;
    return effects;
  }

  async #open(ctx: ExtensionContext): Promise<Connection> {
    const restarting = this.#opened && !this.#failure;
    this.#opened = false;
    if (restarting) this.#warn(ctx, "recap stopped and is being started again; nothing is lost");
    const onBuild = () => {
      this.#building = true;
      notify(ctx, { level: "info", text: "Building recap with Go, which can take a few minutes the first time." });
    };
    const binary = await findBinary(join(getAgentDir(), "recap", "bin"), onBuild, this.#closing.signal).finally(() => {
      this.#building = false;
    });
    this.#closing.signal.throwIfAborted();
    const connection = new Connection(binary, {
      callback: (method, params, signal) => answer(this.#pi, ctx, method, params as Completion, signal),
      log: (text) => appendLog(this.#log, text),
      timeoutMs: 1000 * (Number(process.env.RECAP_TIMEOUT) || 20),
    });
    this.#connection = connection;
    const open: Open = {
      protocol: PROTOCOL,
      header: ctx.sessionManager.getHeader(),
      file: ctx.sessionManager.getSessionFile(),
      agentDir: getAgentDir(),
      projectDir: trusted(ctx) ? join(ctx.cwd, CONFIG_DIR_NAME) : undefined,
      settings: (this.#pi.getSettings() as { recap?: unknown }).recap,
      compactionModel: this.#pi.getFlag("compaction-model") as string | undefined,
    };
    const opened = await connection.call<Opened>("open", open).catch(async (error) => {
      await connection.close();
      throw error;
    });
    this.#sent = ctx.sessionManager.getEntries().findLastIndex((entry) => entry.id === opened.known) + 1;
    this.#opened = true;
    this.#onOpen(opened);
    return connection;
  }

  #report(ctx: ExtensionContext, method: string, error: Error): void {
    if (error.message !== this.#failure?.reason || !ROUTINE.has(method)) {
      const text = `recap is unavailable: ${error.message}. pi compacts by itself meanwhile, and nothing is lost`;
      // A refusal may quote the conversation. The sidecar logs what is safe of it.
      this.#warn(ctx, text, error instanceof Refusal ? `${method} was refused` : text);
    }
    this.#failure = { reason: error.message, at: Date.now() };
    ctx.ui.setWidget("recap", ["recap unavailable · /recap tries again"]);
  }

  #warn(ctx: ExtensionContext, text: string, logged = text): void {
    appendLog(this.#log, `time=${new Date().toISOString()} level=WARN msg=${JSON.stringify(logged)}\n`);
    notify(ctx, { level: "warning", text: `${text}. Log: ${this.#log}` });
  }
}

/** pi calls a project trusted without asking if it has none of pi's own files. That is no consent. */
function trusted(ctx: ExtensionContext): boolean {
  if (!ctx.isProjectTrusted()) return false;
  return hasTrustRequiringProjectResources(ctx.cwd) || new ProjectTrustStore(getAgentDir()).get(ctx.cwd) === true;
}

function notify(ctx: ExtensionContext, { level, text }: Notice): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else process.stderr.write(`${text}\n`);
}
