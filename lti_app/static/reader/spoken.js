// The words to say for a stretch of the book: formulas in words, and no note marks or page numbers.

const SILENT = '[data-kind=note-mark], [data-kind=page-break], [aria-hidden=true], [hidden], [data-added], rt, rp, svg'
const SYMBOLS = {
  '=': 'equals', '≠': 'is not', '≈': 'is about', '<': 'is less than', '>': 'is greater than', '≤': 'is at most', '≥': 'is at least',
  '+': 'plus', '-': 'minus', '−': 'minus', '–': 'minus', '±': 'plus or minus', '×': 'times', '⋅': 'times', '·': 'times', '∗': 'times',
  '/': 'over', '÷': 'divided by', '∝': 'is proportional to', '→': 'goes to', '∞': 'infinity', '∑': 'the sum', '∏': 'the product',
  '∫': 'the integral', '∂': 'partial', '∈': 'in', '∪': 'union', '∩': 'intersection', '!': 'factorial', '′': 'prime', '°': 'degrees',
  '(': ', open bracket,', ')': ', close bracket,', '¯': 'bar', '‾': 'bar', '^': 'hat',
}
const POWERS = { 2: 'squared', 3: 'cubed', prime: 'prime', degrees: 'degrees' }

const power = exponent => POWERS[exponent] ?? `to the power ${exponent},`
const limits = ([base, low, high]) => `${base} from ${low} to ${high} of`
const LAYOUTS = {
  mfrac: ([top, bottom]) => (/ /.test(top + bottom) ? `the fraction ${top}, over ${bottom}, end of fraction,` : `${top} over ${bottom}`),
  msqrt: parts => `the square root of ${parts.join(' ')},`,
  mroot: ([base, index]) => `root ${index} of ${base},`,
  msup: ([base, exponent]) => `${base} ${power(exponent)}`,
  msub: ([base, index]) => `${base} sub ${index}`,
  msubsup: parts => (parts[0].startsWith('the ') ? limits(parts) : `${parts[0]} sub ${parts[1]} ${power(parts[2])}`),
  munderover: limits,
  mtr: cells => `${cells.join(' ')};`,
  mphantom: () => '',
}

function formula(element) {
  if (!element.children.length) {
    const text = element.textContent.replace(/[\u2061-\u2064]/g, '').trim()
    return SYMBOLS[text] ?? text.normalize('NFKC') // voices skip mathematical italics
  }
  const parts = [...element.children].map(formula)
  return (LAYOUTS[element.localName]?.(parts) ?? parts.filter(Boolean).join(' ')).trim()
}

function wordsIn(node, range) {
  if (!range.intersectsNode(node)) return ''
  if (node.nodeType === Node.TEXT_NODE) {
    return node.data.slice(node === range.startContainer ? range.startOffset : 0, node === range.endContainer ? range.endOffset : undefined)
  }
  if (node.matches(SILENT)) return ''
  if (node.localName === 'math') {
    const english = node.closest('[lang]').lang.toLowerCase().startsWith('en')
    return ` ${node.getAttribute('aria-label') ?? (english ? formula(node) : node.textContent)} `
  }
  if (node.dataset?.label) return node.dataset.label
  if (node.localName === 'img') return ` ${node.alt} `
  if (node.localName === 'br') return ' '
  return [...node.childNodes].map(child => wordsIn(child, range)).join('')
}

export function spoken(range) {
  const words = wordsIn(document.getElementById('book'), range)
  return words.replace(/\s+/g, ' ').replace(/ ([,.])/g, '$1').trim()
}
