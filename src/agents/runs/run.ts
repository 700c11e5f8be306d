import type { Memory } from '../memory-store.ts';
import type { ChatMessage, ChatReply, ModelFailure, ToolCall } from '../models/chat.ts';
import type { Budget } from '../settings.ts';
import type { ToolUse, Trace } from '../traces/trace.ts';

/** Model work has a queue of its own, so that it cannot take a payment's place. */
export const AGENT_TASK_QUEUE = 'evertill-agents';
export const RUN_WORKFLOW = 'agentRun';
export const DECISION_SIGNAL = 'operatorDecision';

export interface RunRequest {
  id: string;
  agent: string;
  input: unknown;
  objective?: string;
  subject?: string;
  budget: Budget;
  usesModel: boolean;
  /** Why a run that was meant to use a model does not. */
  fallbackReason?: string;
  /** The shop started it and no operator knows of it, so an overrun falls back and does not escalate. */
  isUnattended: boolean;
}

/** `resume` adds to the budget. */
export type Decision = { kind: 'resume'; more: Budget } | { kind: 'end' };

export interface Brief {
  facts: unknown;
  topic: string;
  memories: Memory[];
  /** The names of the consultations, in stages. */
  stages: string[][];
}

export interface Question extends Pick<Brief, 'facts' | 'memories'> {
  /** Absent for the question that decides. */
  consultation?: string;
  notes: Record<string, unknown>;
  conversation: ChatMessage[];
  timeLeftMs: number;
}

export type Verdict = { kind: 'accepted'; answer: unknown } | { kind: 'rejected'; reason: string };

/** What a model wrote, or the policy's turn. */
export type Proposal = { kind: 'policy' } | { kind: 'model'; text: string; consultation?: string };

/** Everything that a run does outside its own state. In a workflow each is an activity. */
export interface RunEffects {
  perceive(run: RunRequest): Promise<{ uses: ToolUse[] } & ({ brief: Brief } | { failure: string })>;
  askModel(run: RunRequest, question: Question): Promise<ChatReply | ModelFailure>;
  callTool(run: RunRequest, call: ToolCall, callId: string): Promise<{ text: string; use: ToolUse }>;
  verify(run: RunRequest, proposal: Proposal, facts: unknown, observed: unknown[]): Promise<Verdict>;
  /** Stores the trace and, when a model's answer has been accepted, the memory of it. */
  saveRun(trace: Trace, topic: string | undefined): Promise<void>;
}

/** The operator of a run. */
export interface Oversight {
  hasEndedRun(): boolean;
  awaitDecision(): Promise<Decision>;
}
