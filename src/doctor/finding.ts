export type Finding = { level: 'ok'; text: string } | { level: 'warn' | 'fail'; text: string; fix: string };

export const ok = (text: string): Finding => ({ level: 'ok', text });

/** The shop can sell, but perhaps not as its owner means it to. */
export const warn = (text: string, fix: string): Finding => ({ level: 'warn', text, fix });

export const fail = (text: string, fix: string): Finding => ({ level: 'fail', text, fix });
