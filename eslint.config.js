import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const SOURCE = ['api', 'workflows', 'activities', 'worker', 'src', 'web'].map(
  (folder) => `${folder}/**/*.{ts,tsx}`,
);

const outside = (...folders) => ({
  regex: `^(\\.\\./)+(${folders.join('|')})/`,
  message: 'A request flows one way: api, workflows, activities, src. Only src/cli assembles them.',
});

const boundary = (files, patterns, ignores = []) => ({
  files: [files],
  ignores,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});

export default defineConfig(
  { ignores: ['dist', '.evertill'] },
  js.configs.recommended,
  typescript.configs.strict,
  {
    files: ['**/*.js'],
    languageOptions: { globals: { process: 'readonly', console: 'readonly', setTimeout: 'readonly' } },
  },
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  {
    files: SOURCE,
    extends: [typescript.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  boundary('src/**', [outside('api', 'workflows', 'activities', 'worker')], ['src/cli/**']),
  boundary('activities/**', [outside('api', 'workflows', 'worker')]),
  boundary('workflows/**', [
    outside('api', 'worker'),
    { ...outside('activities'), allowTypeImports: true },
    {
      regex: '^node:|/src/db/|-store\\.ts$',
      allowTypeImports: true,
      message: 'Workflow code is replayed: no I/O.',
    },
  ]),
  boundary('web/**', [
    {
      regex: '^(\\.\\./)+(api|workflows|activities|worker|src)/',
      allowTypeImports: true,
      message: 'A web app takes only types from the server.',
    },
  ]),
  boundary('api/**', [
    outside('activities', 'worker'),
    { regex: '/workflows/(?!messages\\.ts$)', message: 'The API takes only workflows/messages.ts.' },
  ]),
);
