import js from '@eslint/js'
import compat from 'eslint-plugin-compat'
import syntax from 'eslint-plugin-es-x'
import globals from 'globals'

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  // Web APIs are held to the browserslist in package.json, and the language to what Safari 16.4 has.
  { ...compat.configs['flat/recommended'], files: ['lti_app/**'] },
  { ...syntax.configs['flat/restrict-to-es2023'], files: ['lti_app/**'] },
  {
    files: ['lti_app/**'],
    settings: { 'es-x': { aggressive: true, allowTestedProperty: true } },
    rules: {
      // Guessing at types, the plugin would take an array's map() for an iterator's.
      ...Object.fromEntries(
        ['every', 'filter', 'find', 'flatmap', 'foreach', 'map', 'reduce', 'some'].map(name => [`es-x/no-iterator-prototype-${name}`, ['error', { aggressive: false }]]),
      ),
      // Neither plugin can tell that a value is an element.
      'no-restricted-syntax': [
        'error',
        {
          selector: 'CallExpression[optional=false] > MemberExpression.callee[property.name=/^(checkVisibility|(show|hide|toggle)Popover|requestClose|setHTMLUnsafe|getHTML|moveBefore|startViewTransition|getComposedRanges)$/]',
          message: 'Safari 16.4 lacks this method. Call it with ?.() and give a fallback.',
        },
      ],
    },
  },
]
