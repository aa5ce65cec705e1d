// Between offsets into a section's text, which count code points, and ranges of the page.

export const book = document.getElementById('book')

/** The book's own text nodes, without those of what was added to it, such as questions. */
function* textNodes() {
  const verdict = node => (node.data !== undefined ? NodeFilter.FILTER_ACCEPT : node.hasAttribute('data-added') ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP)
  const walker = document.createTreeWalker(book, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT, verdict)
  while (walker.nextNode()) yield walker.currentNode
}

let letters
let plain // no letter takes two UTF-16 units

function readLetters() {
  const whole = Array.from(textNodes(), node => node.data).join('')
  letters = [...whole]
  plain = letters.length === whole.length
}

readLetters()
addEventListener('redrawn', readLetters) // a PDF's pages show the answers that its flowing text blanks

const BLOCK = 'p, li, dt, dd, td, th, h1, h2, h3, h4, h5, h6, pre, caption, figcaption, summary, blockquote, aside, div, section'

const lengthOf = string => (plain ? string.length : [...string].length)

export const textOf = ({ start, end }) => letters.slice(Math.max(0, start), end).join('')

/** Every text node with its offsets. Painting splits nodes, so do not keep the list. */
export function pieces() {
  let end = 0
  return Array.from(textNodes(), node => ({ node, start: end, end: (end += lengthOf(node.data)) }))
}

/** Where an offset falls in a piece's node. */
export const within = (piece, offset) => textOf({ start: piece.start, end: Math.min(offset, piece.end) }).length

/** The range of a span, or null if the text does not reach so far. */
export function rangeOf({ start, end }, all = pieces()) {
  const first = all.find(piece => piece.end > start)
  if (!first) return null
  const last = all.find(piece => piece.end >= end) ?? all.at(-1)
  const range = new Range()
  range.setStart(first.node, within(first, start))
  range.setEnd(last.node, within(last, end))
  return range
}

function offsetOf(node, index) {
  const before = new Range()
  before.selectNodeContents(book)
  const side = before.comparePoint(node, index)
  if (side < 0) return 0
  if (side === 0) before.setEnd(node, index)
  const piece = pieces().findLast(earlier => before.comparePoint(earlier.node, 0) === 0)
  if (!piece) return 0
  return piece.node === node ? piece.start + lengthOf(node.data.slice(0, index)) : piece.end
}

function trimmed(start, end) {
  while (start < end && !letters[start].trim()) start += 1
  while (start < end && !letters[end - 1].trim()) end -= 1
  return start < end ? { start, end } : null
}

/** The part of the book's text that a range covers, or null. */
export const spanOf = range => trimmed(offsetOf(range.startContainer, range.startOffset), offsetOf(range.endContainer, range.endOffset))

function segmenter() {
  try {
    return new Intl.Segmenter(book.lang, { granularity: 'sentence' })
  } catch {
    return new Intl.Segmenter('en', { granularity: 'sentence' }) // the book names no real language
  }
}

/** The spans of the sentences that show, in reading order. */
export function sentences() {
  const blocks = []
  for (const { node, start, end } of pieces()) {
    const element = node.parentElement.closest(BLOCK)
    if (blocks.at(-1)?.element === element) blocks.at(-1).end = end
    else blocks.push({ element, start, end })
  }
  const splitter = segmenter()
  const shows = element => element.checkVisibility?.() ?? element.getClientRects().length > 0
  return blocks.filter(({ element }) => shows(element)).flatMap(block => {
    let end = block.start
    // A line break in the source would end a sentence.
    const parts = splitter.segment(textOf(block).replace(/\s/g, ' '))
    return [...parts].map(({ segment }) => trimmed(end, (end += lengthOf(segment)))).filter(Boolean)
  })
}

/** Where the bars that stay at the top of the window end. */
export const topEdge = () => [...document.querySelectorAll('.reader-bar, .way-back')].at(-1).getBoundingClientRect().bottom

function firstWhere(count, holds) {
  let [low, high] = [0, count]
  while (low < high) {
    const middle = (low + high) >> 1
    if (holds(middle)) high = middle
    else low = middle + 1
  }
  return low
}

/** The offset of the first line in view. */
export function offsetInView() {
  const edge = topEdge()
  const range = new Range()
  const reaches = () => range.getBoundingClientRect().bottom > edge + 12
  // Measuring a word would lay out its page of a PDF, so those that are past are skipped whole.
  const isPast = node => node.parentElement.closest('[data-leaf]')?.getBoundingClientRect().bottom < edge
  const piece = pieces().find(({ node }) => node.data.trim() && !isPast(node) && (range.selectNodeContents(node), reaches()))
  if (!piece) return Math.max(0, letters.length - 1)
  return piece.start + firstWhere(piece.end - piece.start, index => (range.setEnd(piece.node, within(piece, piece.start + index + 1)), reaches()))
}

/** A wide table, listing or formula scrolls sideways by itself, and an enlarged PDF with the window. */
function revealSideways(range) {
  const reveal = (pane, frame) => {
    const box = range.getClientRects()[0]
    if (!box || (box.left >= frame.left && box.right <= frame.right)) return
    pane.scrollLeft += box.left - frame.left - Math.max(0, frame.width - box.width) / 2
  }
  for (let pane = range.startContainer.parentElement; pane !== book; pane = pane.parentElement) reveal(pane, pane.getBoundingClientRect())
  reveal(document.documentElement, new DOMRect(0, 0, document.documentElement.clientWidth))
}

/** Scroll a range to `margin` pixels below the bar. */
export function scrollToRange(range, margin = innerHeight / 6) {
  const holder = range.startContainer.parentElement
  holder.closest('details')?.setAttribute('open', '')
  revealSideways(range)
  const box = range.getClientRects()[0] ?? holder.closest('#book > *').getBoundingClientRect()
  scrollBy(0, box.top - topEdge() - margin)
}

/** Scroll only if a range is out of view, or in the part that a sheet or toolbar may cover. */
export function keepInView(range, bottom = innerHeight * 0.7) {
  revealSideways(range)
  const box = range.getBoundingClientRect()
  if (box.top < topEdge() || box.bottom > bottom) scrollToRange(range, Math.min(innerHeight / 6, bottom / 8))
}

/** Let the keyboard and a screen reader go on from this range. */
export function focusAt(range) {
  const holder = range.startContainer.parentElement.closest(BLOCK)
  if (!holder.hasAttribute('tabindex')) holder.tabIndex = -1
  holder.focus({ preventScroll: true })
}

/** Tint ranges without changing the page. The style sheet gives each name its look. */
export function tint(name, ranges) {
  if (window.Highlight) CSS.highlights.set(name, new window.Highlight(...ranges))
  else import('./tinting.js').then(({ tintWithBoxes }) => tintWithBoxes(name, ranges))
}
