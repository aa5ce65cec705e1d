// A page loses nothing that it needs where one of these is missing.
const OPTIONAL = [
  'properties.accent-color',
  'properties.content-visibility',
  'properties.field-sizing',
  'properties.forced-color-adjust',
  'properties.overflow-clip-margin',
  'properties.scrollbar-width',
  'properties.text-size-adjust',
  'properties.text-wrap',
  'selectors.marker',
  'selectors.selection',
  // Each has a twin for the other engines.
  ...['-moz-progress-bar', '-webkit-progress-bar', '-webkit-progress-value', '-webkit-meter-bar', '-webkit-meter-optimum-value'].map(name => `selectors.${name}`),
  // reader/tinting.js and reader/footnotes.js stand in for these.
  'selectors.highlight',
  'selectors.popover-open',
]

const lacking = remedy => ({ message: `Safari 16.4 lacks this. ${remedy}` })

export default {
  plugins: ['stylelint-browser-compat'],
  rules: {
    // MDN's data, for the browserslist in package.json.
    'plugin/browser-compat': [true, { allow: { features: OPTIONAL, flagged: false, partialImplementation: false, prefix: true } }],
    // What that plugin does not look at.
    'function-disallowed-list': [['light-dark'], lacking('Write var(--light, A) var(--dark, B).')],
    'declaration-property-value-disallowed-list': [
      { 'text-decoration': [/\s/], content: [/["')] *\/ *["']/], '/.*/': [/\(from /] },
      lacking('Use longhands for text-decoration, plain content, and color-mix().'),
    ],
    'max-nesting-depth': [0, { ignoreAtRules: ['media', 'supports', 'container', 'keyframes'], ...lacking('Write the selector out.') }],
    'property-no-unknown': true,
  },
}
