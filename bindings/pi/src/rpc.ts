import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";

export interface Options {
  /** Answers a callback. The signal fires when the call that caused it is over, or else the connection. */
  callback(method: string, params: unknown, signal: AbortSignal): Promise<unknown>;
  log(text: string): void;
  /** How long the sidecar may stay silent while no callback is pending. */
  timeoutMs: number;
}

/** The sidecar's answer that a call failed. Any other error means that the process is gone. */
export class Refusal extends Error {}

/** The sidecar ended by itself, so that starting it again is worth a try. */
export class Crash extends Error {}

/** JSON-RPC with one `recap serve` process, one call at a time. */
export class Connection {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #options: Options;
  readonly #exited: Promise<unknown>;
  readonly #over = new AbortController();
  #failure?: Error;
  #call?: PromiseWithResolvers<unknown> & {
    id: string;
    over: AbortController;
    timer: NodeJS.Timeout;
    callbacks: number;
  };
  #id = 0;
  #background = 0;

  constructor(binary: string, options: Options) {
    this.#options = options;
    const child = spawn(binary, ["serve"], { windowsHide: true, detached: process.platform !== "win32" });
    this.#child = child;
    // Only a call's timer holds Node open, so pi can always exit. The sidecar ends when its input does.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket).unref();

    let complaint = ""; // the first thing it said that is no log record
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      options.log(text);
      complaint ||= text.split("\n").find((line) => line && !line.startsWith("time=")) ?? "";
    });
    this.#exited = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
    child.on("error", (error) => this.#fail(new Error(`cannot run ${binary}: ${error.message}`)));
    child.on("close", (code, signal) => this.#fail(new Crash(complaint || `${binary} stopped (${signal ?? code})`)));
    child.stdin.on("error", () => {}); // "close" reports it

    let partial = ""; // readline would also split at U+2028, which JSON leaves bare
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) {
        this.#receive(line).catch(() => this.#fail(new Error(`${binary} does not speak recap's protocol`)));
      }
    });
  }

  get alive(): boolean {
    return !this.#failure;
  }

  async call<T>(method: string, params: object, signal?: AbortSignal): Promise<T> {
    if (this.#failure) throw this.#failure;
    const id = `call-${++this.#id}`; // unlike the id of any callback
    const timer = setTimeout(() => {
      // A command may be waiting for the model that reviews in the background.
      const waiting = call.callbacks > 0 || (method === "command" && this.#background > 0);
      if (!waiting) this.#fail(new Error(`no answer in ${this.#options.timeoutMs / 1000} s`));
    }, this.#options.timeoutMs);
    const call = { id, ...Promise.withResolvers(), over: new AbortController(), timer, callbacks: 0 };
    const cancel = () => this.#send({ method: "cancel", params: { id } });
    this.#call = call;
    try {
      this.#send({ id, method, params });
      if (signal?.aborted) cancel();
      signal?.addEventListener("abort", cancel);
      return (await call.promise) as T;
    } finally {
      this.#call = undefined;
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
      if (call.callbacks > 0) call.over.abort();
    }
  }

  /** Gives the sidecar a second to close its store. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), 1000);
    this.#child.ref();
    this.#child.stdin.end();
    await this.#exited;
    clearTimeout(timer);
  }

  async #receive(line: string): Promise<void> {
    const { id, method, params, result, error } = JSON.parse(line);
    if (method && params?.background) {
      this.#background++;
      await this.#answer(id, method, params, this.#over.signal);
      this.#background--;
      this.#call?.timer.refresh();
      return;
    }
    const call = this.#call;
    if (!call || (!method && id !== call.id)) return;
    if (!method) return error ? call.reject(new Refusal(error.message)) : call.resolve(result);

    call.callbacks++;
    await this.#answer(id, method, params, call.over.signal);
    call.callbacks--;
    if (call === this.#call) call.timer.refresh();
  }

  async #answer(id: unknown, method: string, params: unknown, signal: AbortSignal): Promise<void> {
    try {
      this.#send({ id, result: (await this.#options.callback(method, params, signal)) ?? null });
    } catch (error) {
      this.#send({ id, error: { code: -32000, message: (error as Error).message } });
    }
  }

  #send(message: object): void {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    this.#over.abort();
    this.#child.kill("SIGKILL");
    this.#call?.reject(this.#failure);
  }
}
