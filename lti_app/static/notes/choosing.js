// Choosing a passage: by selecting it, or sentence by sentence, which needs no pointer or sight.

import { book, focusAt, keepInView, offsetInView, rangeOf, sentences, spanOf, textOf, tint } from '../reader/text.js'

const SETTLE_MILLISECONDS = 150
const ARROWS = { ArrowUp: ['back', 'shorter'], ArrowLeft: ['back', 'shorter'], ArrowDown: ['on', 'longer'], ArrowRight: ['on', 'longer'] }

const tools = document.getElementById('passage-tools')
const stepper = document.getElementById('stepper')

let chosen = null // a span
let stepping = null // { all, first, last }, while sentences are being chosen
let timer

function hide() {
  chosen = stepping = null
  tools.hidden = stepper.hidden = true
  tint('chosen', [])
}

/** A phone draws its own menu against the selection, so ours goes to the far edge of the screen. */
function position(range) {
  const box = range.getBoundingClientRect()
  tools.hidden = false
  if (matchMedia('(pointer: coarse)').matches) {
    tools.dataset.edge = box.top > innerHeight - box.bottom ? 'top' : 'bottom'
    return
  }
  const clamp = (value, low, high) => Math.max(low, Math.min(value, high))
  tools.dataset.edge = 'selection'
  tools.style.setProperty('--x', `${clamp(box.left + (box.width - tools.offsetWidth) / 2, 8, innerWidth - tools.offsetWidth - 24)}px`)
  tools.style.setProperty('--y', `${clamp(box.bottom + 8, 56, innerHeight - tools.offsetHeight - 8)}px`)
}

function followSelection() {
  const selection = getSelection()
  const range = selection.isCollapsed ? null : selection.getRangeAt(0)
  const span = range && spanOf(range)
  if (span) {
    hide()
    chosen = span
    position(range)
  } else if (!stepping && !tools.contains(document.activeElement)) hide()
}

function step(way) {
  if (way === 'cancel') {
    focusAt(rangeOf(chosen))
    return hide()
  }
  const { all, first, last } = stepping
  const next = Math.min(last + 1, all.length - 1)
  const previous = Math.max(first - 1, 0)
  const moves = { stay: [first, last], on: [next, next], back: [previous, previous], longer: [first, next], shorter: [first, Math.max(first, last - 1)] }
  ;[stepping.first, stepping.last] = moves[way]
  chosen = { start: all[stepping.first].start, end: all[stepping.last].end }
  tint('chosen', [rangeOf(chosen)])
  keepInView(rangeOf(all[stepping.last]), tools.getBoundingClientRect().top - 8)
  const ending = textOf(all[stepping.last])
  const count = stepping.last - stepping.first + 1
  stepper.querySelector('[role=status]').textContent = count > 1 ? `${count} sentences, ending: ${ending}` : ending
}

const isHeading = sentence => rangeOf(sentence).startContainer.parentElement.closest('h1, h2, h3, h4, h5, h6')

/** Begin at the first whole sentence in view, past any heading. Says whether there is any. */
export function chooseBySentence() {
  const all = sentences()
  if (!all.length) return false
  const top = offsetInView()
  const found = all.findIndex(sentence => sentence.start >= top && !isHeading(sentence))
  const first = found < 0 ? all.length - 1 : found
  getSelection().removeAllRanges()
  stepping = { all, first, last: first }
  tools.dataset.edge = 'bottom'
  tools.hidden = stepper.hidden = false
  stepper.querySelector('[data-step=on]').focus()
  step('stay')
  return true
}

/** Call `make(what, span)` when a passage is chosen and one of the buttons is pressed. */
export function whenChosen(make) {
  tools.addEventListener('click', ({ target }) => {
    const { step: way, make: what, handTo } = target.dataset
    if (way) step(way)
    if (handTo && chosen) location.assign(`${handTo}&${new URLSearchParams(chosen)}`)
    if (!what || !chosen) return
    const span = chosen
    getSelection().removeAllRanges()
    hide()
    make(what, span)
  })
}

tools.addEventListener('mousedown', event => event.preventDefault()) // or the selection would go

addEventListener('keydown', event => {
  if (!chosen) return
  const inTools = tools.contains(event.target)
  if (event.key === 'Escape') {
    step('cancel')
    getSelection().removeAllRanges()
  } else if (stepping && inTools && event.key in ARROWS) {
    event.preventDefault()
    step(ARROWS[event.key][Number(event.shiftKey)])
  } else if (!stepping && !inTools && event.key === 'Tab' && !event.shiftKey) {
    event.preventDefault()
    tools.querySelector('[data-make]').focus()
  }
})

document.addEventListener('selectionchange', () => {
  clearTimeout(timer)
  timer = setTimeout(followSelection, SETTLE_MILLISECONDS)
})
addEventListener('scroll', () => chosen && !stepping && followSelection())
// While a selection is being dragged out, the tools must not catch the pointer.
book.addEventListener('mousedown', () => tools.classList.add('dragging'))
for (const type of ['mouseup', 'dragend', 'touchstart', 'contextmenu']) addEventListener(type, () => tools.classList.remove('dragging'))
followSelection()
