import { shareOfConfidence } from './agents.ts';
import type { Decision } from './decision.ts';
import { type AgentName, type Observation, rounded, scoreOf, STATES } from './observations.ts';

const TOP_DRIVERS = 4;

export interface Driver {
  name: string;
  text: string;
  /** How far the fraud score would fall without it. */
  contribution: number;
}

export interface Graph {
  nodes: {
    id: string;
    kind: 'observation' | 'state' | 'agent' | 'decision';
    label: string;
    score?: number;
  }[];
  edges: { from: string; to: string; weight: number }[];
}

type Grounds = Pick<Decision, 'observations' | 'opinions' | 'action'>;

/**
 * An edge out of an observation or a state weighs what its agent's score would lose without it.
 * An edge out of an agent weighs that agent's share of the decision's confidence.
 */
export function graphOf({ observations, opinions, action }: Grounds): Graph {
  const states = [...new Set(observations.map(({ state }) => state))];
  return {
    nodes: [
      ...observations.map(({ name, text }) => ({ id: name, kind: 'observation' as const, label: text })),
      ...states.map((state) => ({ id: state, kind: 'state' as const, label: state })),
      ...opinions.map(({ agent, score }) => ({ id: agent, kind: 'agent' as const, label: agent, score })),
      { id: 'decision', kind: 'decision', label: action },
    ],
    edges: [
      ...observations.map(({ name, state }) => ({
        from: name,
        to: state,
        weight: lossWithout(STATES[state], observations, (each) => each.name === name),
      })),
      ...states.map((state) => ({
        from: state,
        to: STATES[state],
        weight: lossWithout(STATES[state], observations, (each) => each.state === state),
      })),
      ...opinions.map((opinion) => ({
        from: opinion.agent,
        to: 'decision',
        weight: shareOfConfidence(opinion),
      })),
    ],
  };
}

export function topDrivers({ observations }: Pick<Decision, 'observations'>): Driver[] {
  return observations
    .filter(({ state }) => STATES[state] === 'fraud')
    .sort((a, b) => b.strength - a.strength)
    .slice(0, TOP_DRIVERS)
    .map(({ name, text }) => ({
      name,
      text,
      contribution: lossWithout('fraud', observations, (each) => each.name === name),
    }));
}

function lossWithout(
  agent: AgentName,
  observations: Observation[],
  isRemoved: (each: Observation) => boolean,
): number {
  return rounded(
    scoreOf(agent, observations) -
      scoreOf(
        agent,
        observations.filter((each) => !isRemoved(each)),
      ),
  );
}
