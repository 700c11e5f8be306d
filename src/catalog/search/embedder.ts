import { EMBEDDING_TASK, type ModelRouter } from '../../agents/models/router.ts';
import type { Embedder } from './meanings.ts';

/** Nothing unless the shop has a model for the task. */
export function embedderOf(models: ModelRouter): Embedder | undefined {
  const model = models.modelFor(EMBEDDING_TASK);
  if (model === undefined) return undefined;
  return {
    model,
    async embed(texts, signal) {
      const answer = await models.embed(texts, signal);
      if (answer.kind === 'failed') throw new Error(answer.reason);
      return answer.vectors;
    },
  };
}
