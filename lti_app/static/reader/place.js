// Opening at a place in the text, and keeping the place for any device to go on from.

import { announce } from '../web/site.js'
import { book, focusAt, offsetInView, pieces, rangeOf, scrollToRange, tint } from './text.js'

const IDLE_MILLISECONDS = 120_000

const page = document.getElementById('reading').dataset
const offer = document.getElementById('resume') // only for someone who has just come in from the course

// A look at a search hit, a note or a step of a path is not where the reading stopped.
const isDetour = () => document.querySelector('.way-back') !== null
const looking = document.getElementById('looking')

let timer
let saved
let undecided = offer !== null && !location.hash && scrollY === 0 // so the place on offer still holds
let turning = false // to another section, which will keep the place from then on

/** `#at=120` opens at an offset; `#passage=120-180,300-310` tints passages and opens at the first. */
function followAddress(scroll) {
  const [, kind, list] = decodeURIComponent(location.hash).match(/^#(at|passage)=([\d,-]+)$/) ?? []
  if (!kind) return
  const all = pieces()
  const spans = list.split(',').map(span => span.split('-').map(Number))
  const ranges = spans.map(([start, end = start + 1]) => rangeOf({ start, end }, all)).filter(Boolean)
  tint('found', kind === 'passage' ? ranges : [])
  if (!scroll || !ranges.length) return
  scrollToRange(ranges[0], kind === 'at' ? 4 : undefined)
  focusAt(ranges[0])
}

function save() {
  const start = offsetInView()
  if (start === saved || isDetour() || turning || undecided) return
  saved = start
  fetch(page.place, { method: 'POST', body: new URLSearchParams({ start }), keepalive: true }).catch(() => (saved = undefined))
}

function saveWhenIdle() {
  turning = false
  clearTimeout(timer)
  timer = setTimeout(save, IDLE_MILLISECONDS)
}

/** Saved before the next page is asked for, since the contents page shows the place. */
function leave({ target, defaultPrevented, ctrlKey, metaKey, shiftKey }) {
  const link = target.closest('a[href]')
  if (!link?.pathname || defaultPrevented || ctrlKey || metaKey || shiftKey || link.target || link.pathname === location.pathname) return
  const sections = new URL('.', location).pathname
  turning = !link.search && link.pathname.startsWith(sections) && /^[a-z0-9-]+$/.test(link.pathname.slice(sections.length))
  if (turning && looking?.isConnected && book.contains(link)) link.search = location.search // the look goes on
  save()
}

/** Make what was only looked at the reader's place. */
function readOn(event) {
  event.preventDefault()
  const start = offsetInView()
  const line = rangeOf({ start, end: start + 1 })
  looking.remove()
  history.replaceState(null, '', location.pathname)
  if (line && scrollY > 0) scrollToRange(line, 4)
  if (line) focusAt(line)
  save()
  announce('Your place is now here.')
}

offer?.addEventListener('click', ({ target }) => {
  if (!target.closest('a, button')) return
  undecided = false
  offer.hidden = true
})
addEventListener('scroll', () => (undecided &&= scrollY <= innerHeight / 2))
document.getElementById('read-on')?.addEventListener('click', readOn)
addEventListener('scroll', saveWhenIdle)
addEventListener('click', leave)
addEventListener('pageshow', () => {
  saved = undefined // other pages may have been read since
  turning = false
})
addEventListener('pagehide', save)
document.addEventListener('visibilitychange', () => document.hidden && save())
addEventListener('hashchange', () => followAddress(true))
addEventListener('painted', () => followAddress(false))
// Coming back to a page, the browser restores a later place than the address holds.
const arriving = performance.getEntriesByType('navigation')[0]?.type === 'navigate'
followAddress(arriving)
// A font that comes late sets the lines anew.
const opened = scrollY
if (arriving && document.fonts.status === 'loading') document.fonts.ready.then(() => followAddress(scrollY === opened))
