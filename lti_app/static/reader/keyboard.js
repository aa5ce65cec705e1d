// Tab starts from what is in view. Left to the browser, it would scroll to the top of the page,
// or to wherever the focus last was, and the reader would lose their place.

import { book, focusAt, offsetInView, rangeOf, topEdge } from './text.js'

const PINNED = '.skip, .reader-bar :is(a, button), .way-back a'

const isScrolled = () => book.getBoundingClientRect().top < topEdge() && book.textContent.trim()

function focusText() {
  const start = offsetInView()
  focusAt(rangeOf({ start, end: start + 1 }))
}

function isLeftBehind(element) {
  const { top, bottom } = element.getBoundingClientRect()
  return element === document.body || bottom < topEdge() || top > innerHeight
}

addEventListener('keydown', event => {
  if (event.key !== 'Tab' || event.defaultPrevented || !isScrolled()) return
  const from = document.activeElement
  if (from.closest('dialog, .dock') || !getSelection().isCollapsed) return
  const stops = [...document.querySelectorAll(PINNED)].filter(stop => stop.getClientRects().length)
  let next
  if (stops.includes(from)) next = stops.indexOf(from) + (event.shiftKey ? -1 : 1)
  else if (isLeftBehind(from)) next = event.shiftKey ? stops.length - 1 : 0
  else if (event.shiftKey && book.contains(from) && from.tabIndex < 0) next = stops.length - 1
  if (!(next >= 0)) return
  event.preventDefault()
  if (next < stops.length) stops[next].focus({ preventScroll: true })
  else focusText()
})

document.querySelector('.skip').addEventListener('click', event => {
  if (!isScrolled()) return
  event.preventDefault()
  focusText()
})
