// Shows which passages have notes. It adds elements to the book, but no text that offsets count.

import { book, pieces, within } from '../reader/text.js'

const CONTROL = 'a, button, summary, [role=button]'
const LINES = ['shared', 'flag'] // the looks that are underlines, not colours
const HINT = 'Marked passage: opens its notes'
const HANDLE = { tabIndex: 0, role: 'button', ariaHasPopup: 'dialog', ariaDescription: HINT }

function clear() {
  for (const painted of book.querySelectorAll('[data-threads]')) {
    if (painted.hasAttribute('data-added')) painted.remove()
    else if (painted.localName === 'mark') painted.replaceWith(...painted.childNodes)
    else for (const name of ['data-threads', 'data-look', 'tabindex', 'aria-description']) painted.removeAttribute(name)
  }
  book.normalize()
}

/** White space between rows or paragraphs must stay bare, or it would become a line. */
function shows(node) {
  if (node.data.trim()) return true
  const range = new Range()
  range.selectNodeContents(node)
  return range.getBoundingClientRect().width > 0
}

function label(element, passages) {
  element.dataset.threads = passages.map(passage => passage.thread).join(' ')
  const looks = passages.map(passage => passage.look)
  const lines = LINES.filter(line => looks.includes(line))
  // The shortest passage's colour wins, or it could be lost inside a longer one.
  element.dataset.look = [looks.find(look => !LINES.includes(look)), ...lines].join(' ').trim()
}

/** A live question stands in for its printed options and answer, so a tag stands in for their marks. */
function tagVeiled(passages) {
  const all = passages.length ? pieces() : []
  for (const passage of passages) {
    const touched = all.filter(({ start, end }) => passage.start < end && passage.end > start)
    const veiled = touched.map(({ node }) => node.parentElement.closest('#book [hidden]')).find(Boolean)
    if (!veiled) continue
    const tag = Object.assign(document.createElement('mark'), HANDLE, { lang: 'en', textContent: 'Marked in this question' })
    tag.toggleAttribute('data-added')
    label(tag, [passage])
    veiled.before(tag)
  }
}

/** Paint passages, each { thread, start, end, look }. One mark of each takes the focus. */
export function paint(passages) {
  const focused = book.contains(document.activeElement) && document.activeElement.dataset.threads?.split(' ')[0]
  clear()
  passages = [...passages].sort((left, right) => left.end - left.start - (right.end - right.start))
  const over = (start, end) => passages.filter(passage => passage.start < end && passage.end > start)
  const reachable = new Set()
  const islands = new Map() // each formula or drawing, and the passages that touch it
  const isFirstHandle = (covering, parent) => {
    if (parent.closest(CONTROL) || covering.every(({ thread }) => reachable.has(thread))) return false
    for (const { thread } of covering) reachable.add(thread)
    return true
  }
  for (const piece of pieces().filter(({ node, start, end }) => over(start, end).length && shows(node))) {
    const here = over(piece.start, piece.end)
    const island = piece.node.parentElement.closest('math, svg')
    if (island) {
      islands.set(island, [...(islands.get(island) ?? []), ...here])
      label(island, passages.filter(passage => islands.get(island).includes(passage)))
      // It keeps its role, for a screen reader reads no formula inside a button.
      if (isFirstHandle(here, island)) {
        island.setAttribute('tabindex', 0)
        island.setAttribute('aria-description', HINT)
      }
      continue
    }
    const edges = [piece.start, piece.end, ...here.flatMap(({ start, end }) => [start, end])]
    const cuts = [...new Set(edges)].filter(edge => edge >= piece.start && edge <= piece.end).sort((left, right) => left - right)
    const parts = cuts.slice(1).map((end, index) => {
      const text = piece.node.data.slice(within(piece, cuts[index]), within(piece, end))
      const covering = over(cuts[index], end)
      if (!covering.length) return text
      const mark = Object.assign(document.createElement('mark'), { textContent: text })
      label(mark, covering)
      if (text.trim() && isFirstHandle(covering, piece.node.parentElement)) Object.assign(mark, HANDLE)
      return mark
    })
    piece.node.replaceWith(...parts)
  }
  tagVeiled(passages.filter(({ thread }) => !reachable.has(thread)))
  if (focused) handleOf(focused)?.focus({ preventScroll: true })
  dispatchEvent(new Event('painted'))
}

export const handleOf = thread => book.querySelector(`[data-threads~="${thread}"][tabindex]`)
