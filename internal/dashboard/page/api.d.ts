// The answers of the server. Go encodes an empty list as null.

export interface Key {
  project: string;
  id: string;
}

export interface Totals {
  sessions: number;
  messages: number;
  checkpoints: number;
  tokens_saved: number;
  bytes: number;
  shared_bytes: number;
  compared: number;
  folded: number;
}

export interface Project extends Totals {
  project: string;
  updated: string;
  drift?: string[];
}

export interface Session extends Key {
  messages: number;
  model: string;
  updated: string;
  version: number;
}

export interface Event {
  kind: string;
  session: Key;
  time: string;
  detail?: string;
  tokens_before?: number;
  tokens_after?: number;
}

export interface Memory {
  project: string;
  kind: string;
  text: string;
  session?: string;
  message?: number;
}

export interface Overview {
  stats: Totals & { store_bytes: number; projects: Project[] };
  sessions: Session[] | null;
  events: Event[] | null;
  memories: Memory[] | null;
}

export interface Reading {
  time: string;
  tokens: number;
  window?: number;
  threshold?: number;
}

export interface Checkpoint {
  number: number;
  time: string;
  reason: string;
  path: string;
  after: number;
  through: number;
  summary?: string;
}

export interface SessionPage {
  readings: Reading[] | null;
  events: Event[] | null;
  checkpoints: Checkpoint[] | null;
}

export interface Original {
  id: number;
  parent: number;
  role: string;
  origin: string;
  time?: string;
  text: string;
}

export interface Results {
  hits: { id: number; session: string; project: string; role: string; time: string; snippet: string }[] | null;
  notes?: string[];
}
