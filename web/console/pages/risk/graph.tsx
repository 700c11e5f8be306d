import type { CSSProperties, ReactNode } from 'react';
import type { Decision } from '../../data/types.ts';
import { words } from '../../ui/format.tsx';
import { statusLabel, toneOf } from '../../ui/parts.tsx';

type Node = Decision['graph']['nodes'][number];

/** Left edges and widths, in percent. */
const COLUMNS = {
  observation: { title: 'Observations', left: 0, width: 28 },
  state: { title: 'States', left: 35, width: 16 },
  agent: { title: 'Agents', left: 58, width: 20 },
  decision: { title: 'Decision', left: 86, width: 14 },
};
const KINDS = Object.keys(COLUMNS);
const ROW_PX = 64;

/** Influence flows left to right, and an edge is as thick as it weighs. Each column appears a beat after the last. */
export function Graph({
  graph: { nodes, edges },
  beatMs,
}: {
  graph: Decision['graph'];
  beatMs: number;
}): ReactNode {
  const columnOf = (kind: string): Node[] => nodes.filter((node) => node.kind === kind);
  const yOf = (node: Node): number =>
    (100 * (columnOf(node.kind).indexOf(node) + 0.5)) / columnOf(node.kind).length;
  const beat = (node: Node, after = 0): CSSProperties => ({
    animationDuration: `${beatMs}ms`,
    animationDelay: `${(KINDS.indexOf(node.kind) + after) * beatMs}ms`,
  });
  const links = edges.flatMap(({ from, to, weight }) => {
    const source = nodes.find(({ id }) => id === from);
    const target =
      source && nodes.find(({ id, kind }) => id === to && kind === KINDS[KINDS.indexOf(source.kind) + 1]);
    if (!source || !target) return [];
    const { left, width } = COLUMNS[source.kind];
    return {
      source,
      weight,
      x1: left + width,
      y1: yOf(source),
      x2: COLUMNS[target.kind].left,
      y2: yOf(target),
    };
  });
  const rows = Math.max(4, ...KINDS.map((kind) => columnOf(kind).length));

  return (
    <div className="graph" role="group" aria-label="Decision graph" tabIndex={0}>
      <div className="titles">
        {Object.values(COLUMNS).map(({ title, left }) => (
          <small key={title} style={{ left: `${left}%` }}>
            {title}
          </small>
        ))}
      </div>
      <div className="canvas" style={{ height: rows * ROW_PX }}>
        {links.map(({ source, weight, x1, y1, x2, y2 }, at) => (
          <div
            key={at}
            className="edge"
            style={{ left: `${x1}%`, width: `${x2 - x1}%`, ...beat(source, 0.5) }}
          >
            <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
              <path d={`M0,${y1}C50,${y1} 50,${y2} 100,${y2}`} strokeWidth={1 + 7 * Math.abs(weight)} />
            </svg>
            <small style={{ top: `${y1}%` }}>{weight.toFixed(2)}</small>
          </div>
        ))}
        {nodes.map((node) => {
          const { id, kind, label, score } = node;
          const { left, width } = COLUMNS[kind];
          return (
            <div
              key={kind + id}
              className={kind === 'decision' ? `node verdict ${toneOf(label)}` : 'node'}
              style={{ left: `${left}%`, width: `${width}%`, top: `${yOf(node)}%`, ...beat(node) }}
            >
              {kind === 'observation' ? label : kind === 'decision' ? statusLabel(label) : words(label)}
              {score !== undefined && <b>{score.toFixed(2)}</b>}
            </div>
          );
        })}
      </div>
    </div>
  );
}
