// The sheet with the choices of type and colour, and the way into reading aloud.

import { announce, openSheet } from '../web/site.js'
import { read, write } from './storage.js'
import { offsetInView, rangeOf, scrollToRange } from './text.js'

const STEPS = { size: [80, 90, 100, 110, 125, 150, 175, 200], zoom: [50, 65, 80, 100, 125, 150, 200, 250, 300] }

const sheet = document.getElementById('options')
const form = document.getElementById('appearance')
const fields = form.elements
const chosen = { size: 100, zoom: 100, theme: 'auto', face: 'serif', spacing: 'normal', width: 'medium', shared: true, ...read('appearance') }

// Taken once, so that changing the size back and forth does not creep through the text.
let topLine

/** Smaller and Larger act on a PDF's pages while those are shown, and else on the type. */
const scaled = () => (document.getElementById('leaves')?.offsetWidth ? 'zoom' : 'size')

function show() {
  fields.size.value = `${chosen[scaled()]}%`
  for (const name of ['theme', 'face', 'spacing', 'width']) fields[name].value = chosen[name]
  fields.shared.checked = chosen.shared
}

function keepTopLine() {
  if (topLine) scrollToRange(rangeOf({ start: topLine, end: topLine + 1 }), 4)
}

function change(values) {
  topLine ??= scrollY && offsetInView()
  write('appearance', Object.assign(chosen, values))
  dispatchEvent(new CustomEvent('appearance', { detail: chosen }))
  if ('theme' in values || 'shared' in values) return
  keepTopLine()
  document.fonts.ready.then(keepTopLine)
}

function resize(step) {
  const name = scaled()
  change({ [name]: STEPS[name][STEPS[name].indexOf(chosen[name]) + step] ?? chosen[name] })
}

addEventListener('appearance', ({ detail }) => {
  Object.assign(chosen, detail)
  show()
})
fields.smaller.addEventListener('click', () => resize(-1))
fields.larger.addEventListener('click', () => resize(1))
form.addEventListener('change', ({ target }) => {
  change({ [target.name]: target.type === 'checkbox' ? target.checked : target.value })
})
for (const type of ['wheel', 'touchmove']) addEventListener(type, () => (topLine = undefined), { passive: true })

document.getElementById('open-options').addEventListener('click', () => {
  topLine = undefined
  if (sheet.open) return sheet.close()
  openSheet(sheet)
  // Fetched now, because Safari lets speech begin only during a press.
  import('./speech.js').then(speech => (listen = speech.listen))
})

let listen
document.getElementById('listen').addEventListener('click', async () => {
  if (!window.speechSynthesis) return announce('This browser cannot speak. Try another, or your device’s own screen reading.')
  sheet.close()
  listen ??= (await import('./speech.js')).listen
  listen()
})

show()
