import { CancellationScope, condition } from '@temporalio/workflow';

/** Handlers interleave at every await, so whatever changes state takes a turn. */
export class Turns {
  isTaken = false;

  /** A turn runs to its end even if the workflow is canceled, so that no payment is left half done. */
  take<Result>(work: () => Promise<Result>): Promise<Result> {
    return CancellationScope.nonCancellable(async () => {
      while (this.isTaken) await condition(() => !this.isTaken);
      this.isTaken = true;
      try {
        return await work();
      } finally {
        this.isTaken = false;
      }
    });
  }
}
