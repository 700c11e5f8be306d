export type Step = 'create' | 'update' | 'complete';
export type Timed = <Result>(step: Step, work: () => Promise<Result>) => Promise<Result>;

export interface Design {
  name: string;
  purchase(timed: Timed): Promise<void>;
  /** Resolves when the work that follows the answers is done. */
  drained?(): Promise<unknown>;
}

export interface Measurement {
  perSecond: number;
  latencies: Record<Step, number[]>;
}

export function percentile(values: number[], fraction: number) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))];
}

export const median = (values: number[]) => percentile(values, 0.5);

/** Each buyer starts its next purchase when its last one is answered. `settled` keeps one run out of the next. */
export async function measure(
  design: Design,
  buyers: number,
  purchases: number,
  settled: () => Promise<unknown>,
): Promise<Measurement> {
  const latencies: Measurement['latencies'] = { create: [], update: [], complete: [] };
  const timed: Timed = async (step, work) => {
    const startedAt = performance.now();
    const result = await work();
    latencies[step].push(performance.now() - startedAt);
    return result;
  };

  let left = purchases;
  const startedAt = performance.now();
  await Promise.all(
    Array.from({ length: buyers }, async () => {
      while (left-- > 0) await design.purchase(timed);
    }),
  );
  await design.drained?.();
  const perSecond = purchases / ((performance.now() - startedAt) / 1000);
  await settled();
  return { perSecond, latencies };
}
