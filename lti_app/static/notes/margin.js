// The notes of the section being read: marks in the text, and the sheet that they open.

import { announce, call, openSheet } from '../web/site.js'
import { chooseBySentence, whenChosen } from './choosing.js'
import { compose, composer, usualColour } from './composer.js'
import { entries, isDiscarded, newId, outbox, revised, send } from './outbox.js'
import { handleOf, paint } from './painting.js'
import { book, focusAt, keepInView, rangeOf, textOf, tint } from '../reader/text.js'
import { manageThreads, threads, unsent } from './threads.js'

const CONTEXT = 32 // characters on each side of a quote, as the server keeps them
const MOST_COUNTED = 49 // the page may not know of more

const page = document.getElementById('reading').dataset
const sheet = document.getElementById('notes')
const more = document.getElementById('more-notes')
const opener = document.getElementById('open-notes')

let shown = null // the ids of the threads that the sheet is narrowed to
let origin = null // the passage to return to
let painted = '[]'
let marks = JSON.parse(document.getElementById('marks').textContent) // each [thread, start, end, look]
let pages = 1 // of threads, in the sheet
let hasMore = false
const linked = new Set() // threads that an address named, which may be on no page yet
let fetched = false // the page comes with the marks alone

const onThisPage = ({ book, note }) => book === composer.dataset.book && note.section === page.section

/** The mark of an outbox entry, unless the text has it already or has changed. */
function markFor(entry) {
  const { id, start, exact, kind, colour } = entry.note
  if (entry.note.thread || isDiscarded(entry)) return []
  const end = start + [...exact].length
  const wanted = onThisPage(entry) && !marks.some(([thread]) => thread === id) && textOf({ start, end }) === exact
  return wanted ? [[id, start, end, kind === 'note' ? colour : 'flag']] : []
}

const passages = () => [...marks, ...entries().flatMap(markFor)].map(([thread, start, end, look]) => ({ thread, start, end, look }))
const passageOf = id => passages().find(({ thread }) => thread === id)

function update() {
  const all = passages()
  const showing = all.filter(({ look }) => look !== 'shared' || document.documentElement.dataset.shared !== 'false')
  // Painting again would drop a selection that is being made.
  if (JSON.stringify(showing) !== painted) paint(showing)
  painted = JSON.stringify(showing)
  const cards = [...unsent.children, ...threads.children]
  for (const card of cards) card.hidden = Boolean(shown) && !shown.includes(card.dataset.thread)
  const count = new Set([...all.map(({ thread }) => thread), ...cards.map(card => card.dataset.thread)]).size
  document.getElementById('no-notes').hidden = count > 0
  document.getElementById('choose-passage').hidden = Boolean(shown)
  document.getElementById('all-notes').hidden = !cards.some(card => card.hidden)
  more.hidden = !hasMore || Boolean(shown)
  opener.dataset.count = count > MOST_COUNTED ? `${MOST_COUNTED}+` : count || ''
  if (fetched && sheet.open && shown && cards.every(card => card.hidden)) sheet.close()
}

async function fetchPage(number) {
  const query = new URLSearchParams([['page', number], ...[...linked].map(id => ['thread', id])])
  const answer = await (await call(linked.size || number ? `${page.notes}?${query}` : page.notes)).json()
  if (answer.edition !== page.edition) throw new Error('The book has a new edition. Load the page again to see it.')
  return answer
}

/** Add a page's threads. Others' votes and notes may have moved some here from an earlier page. */
function append(answer) {
  const known = new Set([...threads.children].map(card => card.dataset.thread))
  const cards = [...Object.assign(document.createElement('div'), { innerHTML: answer.html }).children].filter(card => !known.has(card.dataset.thread))
  threads.append(...cards)
  marks.push(...answer.marks.filter(([thread]) => !known.has(thread)))
  hasMore = answer.more
  return cards
}

async function refresh() {
  const answers = await Promise.all(Array.from({ length: pages }, (_, number) => fetchPage(number)))
  threads.replaceChildren()
  marks = []
  answers.forEach(append)
  fetched = true
  update()
}

async function showMore() {
  const number = pages
  const cards = append(await fetchPage(number))
  pages = number + 1
  update()
  cards[0]?.focus()
}

const load = () => refresh().catch(error => announce(`The notes did not load. ${error.message}`))

/** Tint a passage, and keep it clear of the sheet that is open about it. */
function attend(passage, cover) {
  const range = rangeOf(passage)
  tint('chosen', [range])
  const { top, left } = cover.getBoundingClientRect()
  keepInView(range, left > 0 ? innerHeight : top)
}

function returnTo(passage) {
  tint('chosen', [])
  const handle = handleOf(passage.thread)
  if (handle) handle.focus({ preventScroll: true })
  else focusAt(rangeOf(passage))
}

async function open(ids = null) {
  shown = ids
  origin = ids && passageOf(ids[0])
  if (!sheet.open) openSheet(sheet)
  update()
  if (!fetched && marks.length) await load()
  if (!origin || !sheet.open) return
  sheet.querySelector('.thread:not([hidden])')?.focus()
  attend(origin, sheet)
}

/** Whether a passage reads the same as bare text, which 10³, a formula or a table's row does not. */
function isPlain(span) {
  const range = rangeOf(span)
  const isInside = range.startContainer.parentElement.closest('math, sub, sup, [data-leaf]')
  return !isInside && !range.cloneContents().querySelector(':not(mark, a, b, strong, i, em, dfn, code), [data-kind]')
}

function make(what, span) {
  const { start, end } = span
  const longest = Number(composer.dataset.longestPassage)
  if (end - start > longest) return announce(`A passage holds up to ${longest.toLocaleString('en')} characters. Select less.`)
  const note = {
    id: newId(),
    kind: what === 'highlight' ? 'note' : what,
    audience: 'private',
    colour: usualColour(),
    section: page.section,
    start,
    exact: textOf(span),
    prefix: textOf({ start: start - CONTEXT, end: start }),
    suffix: textOf({ start: end, end: end + CONTEXT }),
  }
  const entry = { note, book: composer.dataset.book, isPlain: isPlain(span) }
  const done = () => returnTo({ ...span, thread: note.id })
  if (what === 'highlight') {
    send(revised(entry))
    return done()
  }
  origin = span
  compose(entry, done)
  attend(span, composer)
}

function openMarked({ target }) {
  const marked = target.closest('[data-threads]')
  if (marked && !target.closest('a, button, summary') && getSelection().isCollapsed) open(marked.dataset.threads.split(' '))
}

async function followAddress() {
  const id = location.hash.match(/^#note=(\w+)$/)?.[1]
  if (id && !passageOf(id)) {
    linked.add(id)
    await load()
  }
  if (id && passageOf(id)) open([id])
  else if (id) announce('That note is no longer here.')
}

addEventListener('redrawn', () => {
  painted = null
  update()
})
book.addEventListener('click', openMarked)
book.addEventListener('keydown', event => {
  if (!event.target.dataset.threads || !['Enter', ' '].includes(event.key)) return
  event.preventDefault()
  open(event.target.dataset.threads.split(' '))
})

more.addEventListener('click', () => showMore().catch(error => announce(`The notes did not load. ${error.message}`)))
opener.addEventListener('click', event => {
  event.preventDefault()
  if (sheet.open && !shown) sheet.close()
  else open()
})
document.getElementById('all-notes').addEventListener('click', () => {
  shown = null
  update()
  document.getElementById('choose-passage').focus()
})
document.getElementById('choose-passage').addEventListener('click', () => {
  origin = null
  sheet.close()
  if (!chooseBySentence()) announce('This page has no text to choose from.')
})
threads.addEventListener('click', event => {
  if (!event.target.closest('blockquote a')) return
  event.preventDefault()
  origin = passageOf(event.target.closest('.thread').dataset.thread)
  keepInView(rangeOf(origin))
  sheet.close()
})
sheet.addEventListener('close', () => {
  if (sheet.open || composer.open || !origin) return
  if (document.querySelector('.sheet[open]')) tint('chosen', [])
  else returnTo(origin)
})

whenChosen(make)
manageThreads({
  refresh,
  back: () => openSheet(sheet),
  belongs: entry => onThisPage(entry) || Boolean(passageOf(entry.note.thread ?? entry.note.id)),
})
outbox.addEventListener('change', update)
// Its mark must stay while the list is fetched again.
outbox.addEventListener('sent', ({ detail: entry }) => entry && marks.push(...markFor(entry)))
addEventListener('appearance', update)
addEventListener('hashchange', followAddress)
addEventListener('painted', () => origin && composer.open && tint('chosen', [rangeOf(origin)]))
// Going back shows the page as it first came.
addEventListener('pageshow', ({ persisted }) => persisted && load())
if (performance.getEntriesByType('navigation')[0]?.type === 'back_forward') load()
update()
followAddress()
