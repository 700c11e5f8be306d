import { addUsage, type ChatMessage, type ChatReply, NO_USAGE, type ToolCall } from '../models/chat.ts';
import type { Budget } from '../settings.ts';
import { hasEnded, type Phase, type Step, type ToolUse, type Trace } from '../traces/trace.ts';
import type { Brief, Oversight, Proposal, RunEffects, RunRequest } from './run.ts';

/** After this many answers that the verifier rejects, the policy takes over. */
const MAX_REJECTIONS = 2;
/** Older rounds are dropped, which keeps prompts and Temporal's payloads in bounds. */
const MAX_CONVERSATION_LENGTH = 100_000;

type State =
  | { phase: 'perceive' | 'plan' }
  | { phase: 'act'; reply: ChatReply }
  | { phase: 'observe'; reply: ChatReply; results: { call: ToolCall; text: string; use: ToolUse }[] }
  | { phase: 'reflect'; proposal: Proposal }
  | { phase: 'adapt'; trouble: Trouble };

type Trouble =
  | { kind: 'overrun' | 'model_failed'; reason: string }
  | { kind: 'rejected'; reason: string; proposal: Proposal };

/** The one loop of every agent. It is deterministic, so it runs in a workflow and as a plain function alike. */
export class AgentLoop {
  readonly trace: Trace;
  private brief: Brief = { facts: undefined, topic: '', memories: [], stages: [] };
  private readonly notes: Record<string, unknown> = {};
  private readonly rounds: ChatMessage[][] = [];
  private readonly observed: unknown[] = [];
  private budget: Budget;
  private modelCalls = 0;
  private rejections = 0;
  private waitedMs = 0;

  constructor(
    private readonly request: RunRequest,
    private readonly effects: RunEffects,
    private readonly oversight?: Oversight,
  ) {
    this.budget = request.budget;
    this.trace = openTrace(request);
  }

  get facts(): unknown {
    return this.brief.facts;
  }

  async run(): Promise<Trace> {
    let state: State | undefined = { phase: 'perceive' };
    while (state) {
      state = await this.next(state);
      if (this.oversight?.hasEndedRun() && !hasEnded(this.trace)) state = this.cancel();
    }
    await this.save();
    return this.trace;
  }

  private next(state: State): Promise<State | undefined> | State {
    switch (state.phase) {
      case 'perceive':
        return this.perceive();
      case 'plan':
        return this.plan();
      case 'act':
        return this.act(state.reply);
      case 'observe':
        return this.observe(state);
      case 'reflect':
        return this.reflect(state.proposal);
      case 'adapt':
        return this.adapt(state.trouble);
    }
  }

  private async perceive(): Promise<State | undefined> {
    const perceived = await this.effects.perceive(this.request);
    for (const use of perceived.uses) this.note('perceive', use);
    if ('failure' in perceived) return this.end('failed', perceived.failure);
    this.brief = perceived.brief;
    const { length } = this.brief.memories;
    if (length > 0) this.note('perceive', { note: `Earlier answers recalled: ${length}` });
    return { phase: 'plan' };
  }

  private async plan(): Promise<State> {
    if (this.trace.path !== 'model') {
      this.note('plan', { note: 'The policy decides' });
      return { phase: 'reflect', proposal: { kind: 'policy' } };
    }
    const open = this.brief.stages
      .map((stage) => stage.filter((name) => !(name in this.notes)))
      .find((stage) => stage.length > 0);
    const overrun = this.overrun(open?.length ?? 1);
    if (overrun) return { phase: 'adapt', trouble: overrun };
    if (!this.request.isUnattended) await this.save();

    if (open) {
      const trouble = (await Promise.all(open.map((name) => this.consult(name)))).find(Boolean);
      return trouble ? { phase: 'adapt', trouble } : { phase: 'plan' };
    }
    const reply = await this.ask();
    if (reply.kind !== 'replied') return { phase: 'adapt', trouble: reply };
    if (reply.toolCalls.length > 0) return { phase: 'act', reply };
    return { phase: 'reflect', proposal: { kind: 'model', text: reply.text } };
  }

  private async act(reply: ChatReply): Promise<State> {
    const results = [];
    for (const [index, call] of reply.toolCalls.entries()) {
      if (this.oversight?.hasEndedRun()) break;
      const callId = `${this.request.id}-${this.modelCalls}-${index}`;
      const result = await this.effects.callTool(this.request, call, callId);
      this.note('act', result.use);
      results.push({ call, ...result });
    }
    return { phase: 'observe', reply, results };
  }

  private observe({ reply, results }: Extract<State, { phase: 'observe' }>): State {
    const outputs = results.flatMap(({ use }) => (use.error ? [] : [use.output]));
    this.observed.push(...outputs);
    this.note('observe', { note: `${outputs.length} of ${results.length} tool calls succeeded` });
    this.addRound([
      { role: 'assistant', text: reply.text, toolCalls: reply.toolCalls },
      ...results.map(({ call, text }) => ({ role: 'tool' as const, callId: call.id, text })),
    ]);
    return { phase: 'plan' };
  }

  private async reflect(proposal: Proposal): Promise<State | undefined> {
    const verdict = await this.effects.verify(this.request, proposal, this.brief.facts, this.observed);
    if (verdict.kind === 'rejected') {
      this.note('reflect', { note: 'Rejected', error: verdict.reason });
      return { phase: 'adapt', trouble: { ...verdict, proposal } };
    }
    this.note('reflect', { note: 'Accepted' });
    if (this.oversight?.hasEndedRun()) return this.cancel();
    this.trace.result = verdict.answer;
    return this.end('done', this.trace.reason);
  }

  private async adapt(trouble: Trouble): Promise<State | undefined> {
    const { reason } = trouble;
    if (trouble.kind === 'overrun' && this.oversight && !this.request.isUnattended)
      return this.escalate(reason, this.oversight);
    if (trouble.kind === 'rejected') {
      if (trouble.proposal.kind === 'policy') return this.end('failed', reason);
      if (++this.rejections < MAX_REJECTIONS) {
        this.note('adapt', { note: 'The model is asked again' });
        this.addRound([
          { role: 'assistant', text: trouble.proposal.text },
          { role: 'user', text: `That answer was rejected. ${reason} Answer again.` },
        ]);
        return { phase: 'plan' };
      }
    }
    this.note('adapt', { note: 'The policy takes over', error: reason });
    Object.assign(this.trace, { path: 'fallback', reason });
    return { phase: 'plan' };
  }

  private async escalate(reason: string, oversight: Oversight): Promise<State | undefined> {
    this.note('adapt', { note: 'Escalated to an operator', error: reason });
    Object.assign(this.trace, { status: 'escalated', reason });
    const since = Date.now();
    await this.save();
    const decision = await oversight.awaitDecision();
    this.waitedMs += Date.now() - since;
    if (decision.kind === 'end') return this.cancel();

    const { steps, cost, seconds } = this.budget;
    const { more } = decision;
    this.budget = { steps: steps + more.steps, cost: cost + more.cost, seconds: seconds + more.seconds };
    this.note('adapt', { note: 'Resumed by an operator' });
    Object.assign(this.trace, { status: 'running', reason: undefined, budget: this.budget });
    return { phase: 'plan' };
  }

  private async consult(consultation: string): Promise<Trouble | undefined> {
    const reply = await this.ask(consultation);
    if (reply.kind !== 'replied') return reply;
    const proposal = { kind: 'model', text: reply.text, consultation } as const;
    const verdict = await this.effects.verify(this.request, proposal, undefined, []);
    if (verdict.kind === 'rejected')
      return { kind: 'model_failed', reason: `${consultation}: ${verdict.reason}` };
    this.notes[consultation] = verdict.answer;
    return undefined;
  }

  private async ask(consultation?: string): Promise<ChatReply | Trouble> {
    const { facts, memories } = this.brief;
    const began = Date.now();
    this.modelCalls += 1;
    const reply = await this.effects.askModel(this.request, {
      facts,
      memories,
      consultation,
      notes: { ...this.notes },
      conversation: this.rounds.flat(),
      timeLeftMs: this.timeLeftMs,
    });
    const step = { note: consultation, latencyMs: Date.now() - began };
    if (reply.kind === 'failed') {
      this.note('plan', { ...step, error: reply.reason });
      return (this.timeLeftMs <= 0 && this.overrun(0)) || { kind: 'model_failed', reason: reply.reason };
    }
    const { model, usage, text: rawOutput, failures } = reply;
    this.trace.usage = addUsage(this.trace.usage, usage);
    this.note('plan', { ...step, model, usage, rawOutput, error: failures.join('; ') || undefined });
    return reply;
  }

  private overrun(nextCalls: number): Trouble | undefined {
    const { steps, cost, seconds } = this.budget;
    const spent = (budget: string): Trouble => ({
      kind: 'overrun',
      reason: `The budget of ${budget} is spent`,
    });
    if (this.timeLeftMs <= 0) return spent(`${seconds} seconds`);
    if (this.trace.usage.costMicros > 0 && this.trace.usage.costMicros >= cost * 1e6)
      return spent(`${cost} USD`);
    return this.modelCalls + nextCalls > steps ? spent(`${steps} steps`) : undefined;
  }

  /** The wait for an operator does not count. */
  private get elapsedMs(): number {
    return Date.now() - this.trace.startedAt - this.waitedMs;
  }

  private get timeLeftMs(): number {
    return Math.ceil(this.budget.seconds * 1000 - this.elapsedMs);
  }

  private addRound(messages: ChatMessage[]): void {
    this.rounds.push(messages);
    while (this.rounds.length > 1 && JSON.stringify(this.rounds).length > MAX_CONVERSATION_LENGTH)
      this.rounds.shift();
  }

  private note(phase: Phase, step: Omit<Step, 'phase'>): void {
    this.trace.steps.push({ phase, ...step });
  }

  private cancel(): undefined {
    return this.end('canceled', 'Ended by an operator, or left waiting for one too long');
  }

  private end(status: 'done' | 'failed' | 'canceled', reason: string | undefined): undefined {
    Object.assign(this.trace, { status, reason });
  }

  private save(): Promise<void> {
    this.trace.latencyMs = this.elapsedMs;
    const isLearned = this.trace.status === 'done' && this.trace.path === 'model';
    return this.effects.saveRun(this.trace, isLearned ? this.brief.topic : undefined);
  }
}

export function openTrace(request: RunRequest): Trace {
  const { id, agent, subject, objective, budget, usesModel, fallbackReason } = request;
  const byCode = fallbackReason ? 'fallback' : 'policy';
  return {
    id,
    agent,
    subject,
    objective,
    budget: usesModel ? budget : undefined,
    status: 'running',
    path: usesModel ? 'model' : byCode,
    reason: fallbackReason,
    steps: [],
    usage: NO_USAGE,
    startedAt: Date.now(),
    latencyMs: 0,
  };
}
