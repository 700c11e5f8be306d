import type { Sql } from '../../db/database.ts';
import type { Facts, SubjectKind, Subjects } from '../facts.ts';

const HOUR_MS = 3_600_000;
const LIFETIMES = { declined: HOUR_MS, reported: 90 * 24 * HOUR_MS, step_up: 30 * 24 * HOUR_MS };

type MarkKind = keyof typeof LIFETIMES;

/** Notes something against a subject for a while. The same mark counts once, however often it is made. */
export async function addMark(
  sql: Sql,
  subject: string | undefined,
  kind: MarkKind,
  mark: string,
): Promise<void> {
  if (!subject) return;
  const now = Date.now();
  await sql`DELETE FROM risk_marks WHERE expires_at <= ${now}`;
  await sql`INSERT INTO risk_marks (subject, kind, mark, expires_at)
            VALUES (${subject}, ${kind}, ${mark}, ${now + LIFETIMES[kind]})
            ON CONFLICT (subject, kind, mark) DO UPDATE SET expires_at = excluded.expires_at`;
}

export async function removeReport(sql: Sql, subjects: Subjects, eventId: string): Promise<void> {
  const { buyer, address, checkout, card } = subjects;
  await sql`DELETE FROM risk_marks
            WHERE subject IN (${buyer}, ${address}, ${checkout}, ${card}) AND kind = 'reported' AND mark = ${eventId}`;
}

export async function readMarks(sql: Sql, subjects: Subjects): Promise<Facts> {
  const { buyer, address, checkout, card } = subjects;
  const rows = await sql<{ subject: string; kind: MarkKind; marks: number }>`
    SELECT subject, kind, COUNT(*) AS marks FROM risk_marks
    WHERE subject IN (${buyer}, ${address}, ${checkout}, ${card}) AND expires_at > ${Date.now()}
    GROUP BY subject, kind`;
  const counts = (wanted: MarkKind): [SubjectKind, number][] =>
    (Object.keys(subjects) as SubjectKind[]).flatMap((name) =>
      rows
        .filter(({ subject, kind }) => kind === wanted && subject === subjects[name])
        .map(({ marks }): [SubjectKind, number] => [name, Number(marks)]),
    );
  return {
    declines: Object.fromEntries(counts('declined')),
    reportedAsFraud: counts('reported').map(([name]) => name),
    recoveryWantsChallenge: counts('step_up').length > 0 || undefined,
  };
}
