import { z } from 'zod';
import { duration, webUrl } from '../config/fields.ts';

const dollars = z.number().min(0).max(10_000);

/** What one run may spend. A step is one model call, and cost is in US dollars. */
export const budgetSchema = z.strictObject({
  steps: z.int().min(1).max(50),
  cost: dollars,
  seconds: z.number().positive().max(3600),
});

const modelSchema = z.strictObject({
  name: z.string().min(1),
  url: webUrl,
  /** The environment variable that holds its key. A local server needs none. */
  keyVariable: z.string().optional(),
  /** Without tasks, a model takes every task but `embedding`, after the models that name it. */
  tasks: z.array(z.string()).min(1).optional(),
  /** Per million tokens. */
  inputPrice: dollars.default(0),
  outputPrice: dollars.default(0),
  timeout: duration.prefault('20s'),
  /** Sent with every request. Servers differ on names such as `max_tokens`. */
  parameters: z.record(z.string(), z.json()).default({}),
});

export const agentsSchema = z
  .strictObject({
    models: z.array(modelSchema).default([]),
    /** Whether a checkout comes with suggestions. */
    suggestions: z.boolean().default(true),
    deadline: duration.prefault('150ms'),
    budget: budgetSchema
      .partial()
      .transform((given) => ({ steps: 12, cost: 1, seconds: 120, ...given }))
      .prefault({}),
    keepTraces: z.int().min(100).default(10_000),
    /** Keeps the models' raw output in traces. */
    demoMode: z.boolean().default(false),
  })
  .prefault({});

export type AgentSettings = z.output<typeof agentsSchema>;
export type ModelSettings = z.output<typeof modelSchema>;
export type Budget = z.output<typeof budgetSchema>;
