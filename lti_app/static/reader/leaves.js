// A PDF's section as its own pages or as flowing text. #book holds one of two markups, which have
// the same text: the flowing one, or see-through words that this lays over the pages' pictures.

import { book, offsetInView, rangeOf, scrollToRange, spanOf } from './text.js'
import { read, write } from './storage.js'

const TYPE = { font: '16px sans-serif', height: 18 } // as in leaves.css
const RETRY_SECONDS = [1, 2, 4, 8, 15]

const root = document.documentElement
const leaves = document.getElementById('leaves')
const pictures = [...leaves.querySelectorAll('img')]
const layer = document.getElementById('text-layer')?.content // a scan has none
const flowing = new DocumentFragment()

const showsPages = () => book.classList.contains('overlay')
const boxOf = element => element.dataset.box.split(' ').map(Number)

/** Stretch each word to its box. Lengths are in points, and `fit` scales a page's words together. */
function placeWords() {
  const ruler = Object.assign(document.createElement('canvas').getContext('2d'), { font: TYPE.font })
  const widths = new Map()
  for (const word of layer.querySelectorAll('span[data-box]')) {
    const text = [...word.childNodes].filter(node => node.localName !== 'small').map(node => node.textContent).join('')
    if (!widths.has(text)) widths.set(text, ruler.measureText(text).width || 1)
    const [left, top, width, height] = boxOf(word)
    const [across, down] = [Math.max(width, 1) / widths.get(text), Math.max(height, 1) / TYPE.height]
    word.style.transform = `matrix(${across},0,0,${down},${left},${top})`
    if (!word.firstElementChild || !word.querySelector('.leaning')) continue
    const { points } = pictureOf(word.closest('[data-leaf]')).dataset
    word.classList.add('leaned-on')
    word.style.setProperty('--to-edge', `${(points - left) / across}px`)
    word.style.setProperty('--unstretch', `${1 / across} ${1 / down}`)
  }
  for (const link of layer.querySelectorAll('a[data-box]')) {
    const [left, top, width, height] = boxOf(link).map(length => `${length}px`)
    Object.assign(link.style, { left, top, width, height })
  }
  for (const post of layer.querySelectorAll('.signpost, .landing')) {
    const block = post.parentNode.querySelector(`#${CSS.escape(post.id)} ~ :not(a, span)`)
    post.style.top = `${boxOf(block.firstElementChild)[1]}px`
    if (post.ariaLabel) post.title = post.ariaLabel
  }
  // A term of several words comes in pieces, and the keyboard stops at the first.
  for (const piece of layer.querySelectorAll('.marked-term:not([id])')) piece.tabIndex = -1
}

const pictureOf = words => document.getElementById(`leaf-${words.dataset.leaf}`).querySelector('img')

function fit() {
  if (!leaves.offsetWidth) return
  const pixels = Math.round(leaves.offsetWidth * visualViewport.scale)
  // Only ever sharper, and not for a small change, which would fetch the pages again.
  for (const picture of pictures) if (pixels > 1.2 * (picture.dataset.pixels ??= leaves.offsetWidth)) picture.sizes = `${(picture.dataset.pixels = pixels)}px`
  const origin = book.getBoundingClientRect()
  const groups = [...book.querySelectorAll('[data-leaf]')].map(words => [words, pictureOf(words), pictureOf(words).parentElement.getBoundingClientRect()])
  for (const [words, picture, { left, top, width, height }] of groups) {
    const scale = width / picture.dataset.points
    const transform = `translate(${left - origin.left}px, ${top - origin.top}px) scale(${scale})`
    Object.assign(words.style, { transform, width: `${width / scale}px`, height: `${height / scale}px` })
    for (const chip of words.querySelectorAll('.leaning, .signpost')) chip.style.setProperty('--scale', scale)
  }
}

const places = new Map() // in the flowing text, of what now follows the pages

/** Questions that stand between paragraphs have no room on a page. */
function moveAdded(toFoot) {
  for (const [added, place] of places) place.replaceWith(added)
  places.clear()
  for (const added of toFoot ? flowing.querySelectorAll('details[data-added], [data-added][id]') : []) {
    places.set(added, new Comment())
    added.replaceWith(places.get(added))
  }
  leaves.after(...places.keys())
}

function show() {
  const wanted = root.dataset.view === 'pages'
  for (const choice of document.querySelectorAll('[data-view-as]')) choice.ariaPressed = choice.dataset.viewAs === root.dataset.view
  if (!layer || wanted === showsPages()) return fit()
  const [leaving, coming] = wanted ? [flowing, layer] : [layer, flowing]
  leaving.append(...book.childNodes)
  book.append(coming)
  book.classList.toggle('overlay', wanted)
  book.classList.toggle('book', !wanted)
  moveAdded(wanted)
  fit()
  dispatchEvent(new Event('redrawn'))
}

function choose({ currentTarget }) {
  const start = layer && book.getBoundingClientRect().top < 0 && offsetInView()
  const detail = { ...read('appearance'), view: currentTarget.dataset.viewAs }
  write('appearance', detail)
  dispatchEvent(new CustomEvent('appearance', { detail }))
  if (start) scrollToRange(rangeOf({ start, end: start + 1 }), 4)
}

/** The browser cannot scroll to an id of the markup that is put away, nor to one that came late. */
function followAnchor() {
  const id = decodeURIComponent(location.hash.slice(1))
  if (!id || !leaves.offsetWidth) return
  const printPage = leaves.querySelector(`[data-print-page="${CSS.escape(id)}"]`)
  const [present, away] = [printPage ?? book.querySelector(`#${CSS.escape(id)}`), flowing.getElementById(id)]
  if (present) {
    present.scrollIntoView()
    present.focus({ preventScroll: true })
  } else if (away) {
    const before = new Range()
    before.setStart(flowing, 0)
    before.setEndBefore(away)
    const start = [...before.toString()].length
    const rest = rangeOf({ start, end: Infinity })
    const span = rest && spanOf(rest)
    if (span) scrollToRange(rangeOf(span))
  }
}

/** A busy server turns a page away, and a weak link loses one. */
function retry(picture) {
  const tries = Number(picture.dataset.tries ?? 0)
  picture.dataset.tries = tries + 1
  picture.closest('.leaf').querySelector('.leaf-failure').hidden = tries < 2
  if (tries < RETRY_SECONDS.length) setTimeout(() => picture.setAttribute('srcset', picture.srcset), 1000 * RETRY_SECONDS[tries])
}

for (const picture of pictures) {
  picture.addEventListener('error', () => retry(picture))
  picture.addEventListener('load', () => (picture.closest('.leaf').querySelector('.leaf-failure').hidden = true))
  if (picture.complete && picture.currentSrc && !picture.naturalWidth) retry(picture)
}

// On a slow link, the first page should not have to share it with those below.
const fetchTheRest = () => leaves.classList.add('begun')
for (const type of ['load', 'error']) pictures[0].addEventListener(type, fetchTheRest)
addEventListener('scroll', fetchTheRest, { once: true })
if (pictures[0].complete || scrollY) fetchTheRest()

// Between words there is no text to select, and a browser would jump to the page's first or last.
// So the word that a drag last touched catches the pointer until another does.
let held
function hold(word) {
  held?.classList.remove('held')
  held?.closest('[data-leaf]').classList.remove('holding')
  held = word
  held?.classList.add('held')
  held?.closest('[data-leaf]').classList.add('holding')
  root.classList.toggle('selecting', Boolean(held))
}
book.addEventListener('mousedown', ({ target, button }) => button || target.closest('a') || hold(target.closest('span[data-box]')))
book.addEventListener('mouseover', ({ target }) => held && hold(target.closest('span[data-box]') ?? held))
for (const type of ['mouseup', 'dragend', 'blur']) addEventListener(type, () => hold(null))

for (const choice of document.querySelectorAll('[data-view-as]')) choice.addEventListener('click', choose)
addEventListener('appearance', show)
addEventListener('hashchange', followAnchor)
visualViewport.addEventListener('resize', fit)
new ResizeObserver(fit).observe(leaves)

if (layer) placeWords()
show()
if (performance.getEntriesByType('navigation')[0]?.type === 'navigate') followAnchor()
