import type { Pace } from '../../pace.ts';
import { seededRandom, shuffled } from './random.ts';

const UNITS = 16;
const EPOCHS = 8;
const RIVALS_PER_LESSON = 24;
const LESSONS_PER_STEP = 16;
const LEARNING_RATE = 0.025;
const WEIGHT_DECAY = 0.02;

/** A shortlist's signals, row after row, and the row of the listing that was really bought. */
export interface Lesson {
  signals: Float32Array;
  rows: number;
  bought: number;
}

/** Scores signals with one hidden layer of rectified units, so that one signal can count for more beside another. */
export class Blend {
  /** For each unit: a weight for each signal, a bias, and the unit's weight in the score. */
  private readonly weights: Float64Array;
  private readonly stride: number;

  private constructor(
    private readonly width: number,
    random: () => number,
  ) {
    this.stride = width + 2;
    this.weights = Float64Array.from({ length: UNITS * this.stride }, () => (random() - 0.5) * 0.6);
  }

  /** Minimises the softmax loss of the bought listing against sampled rivals, with AdamW. */
  static async fit(lessons: readonly Lesson[], width: number, pace: Pace): Promise<Blend> {
    const random = seededRandom();
    const blend = new Blend(width, random);
    const { weights } = blend;
    const [gradient, mean, variance] = [0, 0, 0].map(() => new Float64Array(weights.length)) as [
      Float64Array,
      Float64Array,
      Float64Array,
    ];
    const steps = Math.floor((EPOCHS * lessons.length) / LESSONS_PER_STEP);
    let order: Lesson[] = [];
    for (let step = 1; step <= steps; step++) {
      if (order.length < LESSONS_PER_STEP) order = shuffled(lessons, random);
      gradient.fill(0);
      for (const lesson of order.splice(-LESSONS_PER_STEP)) blend.addGradient(lesson, gradient, random);
      const rate = LEARNING_RATE * (1 - step / (steps + 1));
      gradient.forEach((slope, at) => {
        const first = (mean[at] = 0.9 * (mean[at] ?? 0) + 0.1 * slope) / (1 - 0.9 ** step);
        const second = (variance[at] = 0.99 * (variance[at] ?? 0) + 0.01 * slope ** 2) / (1 - 0.99 ** step);
        weights[at] =
          (weights[at] ?? 0) * (1 - rate * WEIGHT_DECAY) - (rate * first) / (Math.sqrt(second) + 1e-8);
      });
      await pace();
    }
    return blend;
  }

  score(signals: Float32Array, row: number, activations?: Float64Array): number {
    const { weights, width, stride } = this;
    let score = 0;
    for (let unit = 0, start = 0; unit < UNITS; unit++, start += stride) {
      let sum = weights[start + width] ?? 0;
      for (let at = 0; at < width; at++) sum += (weights[start + at] ?? 0) * (signals[row * width + at] ?? 0);
      if (activations) activations[unit] = sum;
      if (sum > 0) score += sum * (weights[start + width + 1] ?? 0);
    }
    return score;
  }

  private addGradient({ signals, rows, bought }: Lesson, gradient: Float64Array, random: () => number): void {
    const { weights, width, stride } = this;
    const chance = RIVALS_PER_LESSON / rows;
    const sampled = [];
    for (let row = 0; row < rows; row++) {
      if (row !== bought && random() > chance) continue;
      const activations = new Float64Array(UNITS);
      sampled.push({ row, activations, score: this.score(signals, row, activations) });
    }
    const highest = Math.max(...sampled.map(({ score }) => score));
    const total = sampled.reduce((sum, { score }) => sum + Math.exp(score - highest), 0);
    for (const { row, activations, score } of sampled) {
      const error = Math.exp(score - highest) / total - Number(row === bought);
      for (let unit = 0, start = 0; unit < UNITS; unit++, start += stride) {
        const activation = activations[unit] ?? 0;
        if (activation <= 0) continue;
        const slope = error * (weights[start + width + 1] ?? 0);
        for (let at = 0; at < width; at++)
          gradient[start + at] = (gradient[start + at] ?? 0) + slope * (signals[row * width + at] ?? 0);
        gradient[start + width] = (gradient[start + width] ?? 0) + slope;
        gradient[start + width + 1] = (gradient[start + width + 1] ?? 0) + error * activation;
      }
    }
  }
}
