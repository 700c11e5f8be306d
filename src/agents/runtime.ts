import type { Client } from '@temporalio/client';
import type { Logger } from 'pino';
import type { Database } from '../db/database.ts';
import { Demand } from '../promotions/demand.ts';
import { ModelRouter } from './models/router.ts';
import { Runs } from './runs/runs.ts';
import type { AgentSettings } from './settings.ts';
import { Toolbox } from './tools/toolbox.ts';
import { Traces } from './traces/traces.ts';

/** The agents' part of `Services`. */
export interface AgentRuntime {
  models: ModelRouter;
  toolbox: Toolbox;
  traces: Traces;
  runs: Runs;
  demand: Demand;
}

export function agentRuntime(
  settings: AgentSettings,
  database: Database,
  client: Client,
  log: Logger,
): AgentRuntime {
  const traces = new Traces(database, settings, log);
  const models = new ModelRouter(settings.models, process.env);
  return {
    models,
    traces,
    toolbox: new Toolbox(traces),
    runs: new Runs(client),
    demand: new Demand(database.read),
  };
}
