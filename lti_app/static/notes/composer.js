// The sheet in which a note, flag or reply is written.

import { announce, call, openSheet } from '../web/site.js'
import { discard, home, keep, KEPT, revised, send } from './outbox.js'
import { read, write } from '../reader/storage.js'

const TITLES = { note: 'Note', confusing: 'This confused me', error: 'This is an error' }
const UNNAMED = 'Classmates see “Anonymous”, though in a small group they may guess. Instructors and assistants always see your name.'
const STAYS_UNNAMED = 'You began this thread anonymously, so your replies are anonymous too.'
const HINTS = { note: 'Write a formula between dollar signs: $E=mc^2$', confusing: 'What is unclear? You can leave this empty.', error: 'What should it say? You can leave this empty.' }

export const composer = document.getElementById('composer')
const form = composer.querySelector('form')
const fields = form.elements
const audiences = [...form.querySelectorAll('[name=audience]')]

let opened // the entry as the sheet found it
let entry // its next revision, which is being written
let edited = false
let whenDone

export const usualColour = () => read('colour') ?? 'yellow'

const quotations = new Map() // what the server has drawn, by the request

function fetchQuote({ book, note: { id, section, exact, prefix, suffix } }) {
  const body = JSON.stringify({ id, section, exact, prefix, suffix })
  if (!quotations.has(body)) {
    const fetching = call(`${home}quotations/${book}`, { method: 'POST', body }).then(response => response.json())
    quotations.set(body, fetching)
    fetching.catch(() => quotations.delete(body))
  }
  return quotations.get(body)
}

/** An entry's passage: its `quote` as the server drew it, or its bare text if that `isPlain`. */
export function quoteOf(entry) {
  const holder = document.createElement('span')
  if (entry.quote) holder.innerHTML = entry.quote
  else if (entry.isPlain) holder.textContent = entry.note.exact
  else {
    holder.textContent = '…'
    fetchQuote(entry).then(
      ({ html }) => (holder.innerHTML = html),
      () => (holder.textContent = 'The passage will show here once the server can be reached.'),
    )
  }
  return holder
}

export const offers = audience => audiences.some(({ value }) => value === audience)

const hasChoice = () => !entry.seenBy && entry.note.kind === 'note'
const chosenAudience = () => audiences.find(audience => audience.checked)
// A note stays with the people whom it was shared with, whatever its author's group is now.
const keepsItsGroup = () => entry.sharedWith && chosenAudience().value === 'group'

/** Of several groups, a draft goes back to the one that it chose, and a shared note has only its own. */
function chooseGroup() {
  const groups = audiences.filter(({ value }) => value === 'group')
  const own = groups.find(group => entry.sharedWith?.includes(group.parentNode.textContent))
  const chosen = own ?? groups.find(({ dataset }) => dataset.members === entry.note.members)
  for (const group of groups) group.disabled = Boolean(own) && group !== own
  if (chosen && entry.note.audience === 'group') chosen.checked = true
}

const reachesClassmates = () => ['class', 'group'].includes(hasChoice() ? chosenAudience().value : entry.note.audience) && entry.note.kind === 'note'

function promise() {
  const isUnnamed = reachesClassmates() && fields.anonymous?.checked
  const offered = () => chosenAudience().dataset[isUnnamed ? 'anonymousPromise' : 'promise']
  const words = entry.seenBy ?? (keepsItsGroup() ? entry.sharedWith : offered())
  document.getElementById('promise').textContent = [words, entry.staysAnonymous && isUnnamed && STAYS_UNNAMED, isUnnamed && UNNAMED].filter(Boolean).join(' ')
  if (fields.anonymous) fields.anonymous.parentNode.hidden = !reachesClassmates()
}

function written() {
  const note = { ...entry.note, text: fields.text.value.toWellFormed?.() ?? fields.text.value, colour: fields.colour.value }
  if (fields.anonymous) note.anonymous = fields.anonymous.checked
  if (hasChoice()) Object.assign(note, { audience: chosenAudience().value, members: keepsItsGroup() ? '' : chosenAudience().dataset.members })
  return { ...entry, note }
}

/**
 * Write an outbox entry. One with `seenBy` has an audience that cannot change, which those words
 * name, and `sharedWith` names the group that it has already. `done` is called once the sheet has closed.
 */
export function compose(found, done) {
  finish()
  opened = { book: composer.dataset.book, ...found }
  entry = revised(opened)
  const { thread, kind, text = '', audience, colour = usualColour() } = entry.note
  composer.querySelector('h2').textContent = thread ? 'Reply' : TITLES[kind]
  composer.querySelector('blockquote').replaceChildren(quoteOf(entry))
  Object.assign(fields.text, { value: text, required: Boolean(thread), placeholder: HINTS[kind] ?? '' })
  fields.colour.value = colour
  fields.audience.value = 'private' // stays so if the audience is no longer offered
  fields.audience.value = kind === 'note' ? audience : 'instructors'
  if (fields.anonymous) Object.assign(fields.anonymous, { checked: Boolean(entry.note.anonymous), disabled: Boolean(entry.staysAnonymous) })
  chooseGroup()
  if (audiences.length === 1) audiences[0].checked = true
  fields.audiences.hidden = !hasChoice() || audiences.length === 1
  fields.colours.hidden = Boolean(thread) || kind !== 'note'
  form.querySelector('.primary').textContent = kind === 'note' && !thread ? 'Save' : 'Send'
  promise()
  edited = false
  whenDone = done
  openSheet(composer)
  fields.text.focus()
}

function finish() {
  const done = whenDone
  whenDone = undefined
  if (done && edited) announce(`This draft is kept ${KEPT}. You will find it under Notes.`)
  return done
}

form.addEventListener('input', () => {
  promise()
  edited = true
  keep({ ...written(), state: 'draft', reason: undefined }, opened)
})

form.addEventListener('submit', event => {
  event.preventDefault()
  if (!fields.colours.hidden) write('colour', fields.colour.value)
  send(written(), opened)
  edited = false
  composer.close()
})

fields.text.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
  if (key === 'Enter' && (ctrlKey || metaKey)) form.requestSubmit()
})

fields.discard.addEventListener('click', () => {
  if (edited && fields.text.value.trim() && !confirm('Discard what you wrote?')) return
  if (edited || entry.state) discard(edited ? entry : opened)
  edited = false
  composer.close()
})

composer.addEventListener('close', () => {
  if (composer.open) return // for another note already
  const done = finish()
  if (!document.querySelector('.sheet[open]')) done?.()
})

// A phone's keyboard covers the foot of the page without making it shorter.
visualViewport.addEventListener('resize', () => {
  const covered = visualViewport.scale > 1 ? 0 : innerHeight - visualViewport.height - visualViewport.offsetTop
  composer.style.setProperty('--keyboard', `${Math.max(0, covered)}px`)
})
