import type { Usage } from '../models/chat.ts';
import type { Budget } from '../settings.ts';

export type Phase = 'perceive' | 'plan' | 'act' | 'observe' | 'reflect' | 'adapt';

/** Who decided. `policy` is code by design; `fallback` is code because a model was meant to and did not. */
export type Path = 'model' | 'policy' | 'fallback';

export const RUN_STATUSES = ['running', 'escalated', 'done', 'failed', 'canceled'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export interface ToolUse {
  tool: string;
  input: unknown;
  output?: unknown;
  error?: string;
  latencyMs: number;
}

export interface Step extends Partial<ToolUse> {
  phase: Phase;
  note?: string;
  model?: string;
  usage?: Usage;
  /** What the model wrote, unchecked. It is stored only in demo mode. */
  rawOutput?: string;
}

/** The record of one run of one agent, in a workflow or as a plain function. */
export interface Trace {
  id: string;
  agent: string;
  /** What it worked on, such as a checkout's id. */
  subject?: string;
  objective?: string;
  status: RunStatus;
  path?: Path;
  /** Why it fell back, escalated or ended without a result. */
  reason?: string;
  steps: Step[];
  usage: Usage;
  budget?: Budget;
  result?: unknown;
  startedAt: number;
  latencyMs: number;
}

/** One line of the audit log. */
export interface AuditEntry extends ToolUse {
  id: string;
  /** The run, session or operator that called. */
  caller: string;
  at: number;
}

export function hasEnded({ status }: Pick<Trace, 'status'>): boolean {
  return status !== 'running' && status !== 'escalated';
}
