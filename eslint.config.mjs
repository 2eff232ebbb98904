import js from '@eslint/js';

export default [
  { ignores: ['build/'] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      'no-undef': 'off', // tsc checks this, and knows what the other files and Emscripten define.
    },
  },
  {
    // Emscripten pastes its libraries into one scope.
    files: ['**/*.js'],
    languageOptions: { sourceType: 'script' },
    rules: { 'no-unused-vars': ['error', { vars: 'local' }] },
  },
  { files: ['examples/gallery/site/*.js', 'examples/typescript/*.js', 'src/javascript/*.js'], languageOptions: { sourceType: 'module' } },
  {
    files: ['src/**/browser/*.js'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: 'Program > * > * > ObjectExpression > Property[method=true][value.async=true]',
          message: 'Emscripten 4.0.9 copies an async method wrongly. Use an async arrow function.',
        },
        {
          selector: 'Program > ClassDeclaration',
          message: 'Emscripten 4.0.9 copies a named class wrongly. Write `const Name = class {}`.',
        },
        {
          selector: 'VariableDeclarator > :matches(ObjectPattern, ArrayPattern) AssignmentPattern',
          message: 'Emscripten 4.0.9 cannot optimise a declaration that destructures with defaults.',
        },
      ],
    },
  },
];
