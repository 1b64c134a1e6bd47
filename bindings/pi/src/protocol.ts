// The messages of `recap serve`. internal/sidecar/protocol.go defines and explains them.

import type { CompactionResult, SessionBoundaryDraft, SessionEntry } from "@earendil-works/pi-coding-agent";

export const PROTOCOL = 1;

export interface Open {
  protocol: number;
  header: unknown;
  file?: string;
  agentDir: string;
  /** The project's configuration folder, only if the user has trusted it. */
  projectDir?: string;
  settings: unknown;
  compactionModel?: string;
}

export interface Opened {
  tools: { name: string; description: string; schema: object }[];
  commands: { value: string; label: string; description: string }[];
  /** The last entry that the sidecar read from the file. */
  known?: string;
}

/** What every later call reports of pi. */
export interface State {
  entries: SessionEntry[];
  leaf: string | null;
  model?: ModelInfo;
  compaction: unknown;
}

export interface ModelInfo {
  name: string;
  window: number;
  maxTokens: number;
}

export interface Calls {
  sync: { starting?: boolean };
  prompt: { text: string };
  turn: Record<string, never>;
  compact: { reason: string; instructions?: string; firstKept: string };
  tool: { name: string; args: unknown };
  command: { line: string; offers: Offer[]; packages: unknown };
}

export interface Offer {
  kind: "tool" | "command";
  name: string;
  source: string;
}

export interface Notice {
  level: "info" | "warning" | "error";
  text: string;
}

/** What the sidecar wants done. */
export interface Effects {
  widget?: string[];
  notices?: Notice[];
  entries?: SessionBoundaryDraft[];
  /** Which of the next turns need not wait: those that add fewer tokens, while pi counts fewer than `until`. */
  slack?: { tokens: number; until: number };
  message?: { customType: string; content: string; display: boolean };
  triggerTurn?: boolean;
  compaction?: Omit<CompactionResult, "tokensBefore">;
  cancel?: boolean;
  startCompaction?: { customInstructions: string };
  result?: { text: string; failed?: boolean; terminate?: boolean };
}

export interface Completion {
  model: string;
  system: string;
  user: string;
  maxTokens: number;
}
