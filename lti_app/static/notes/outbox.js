// Every note is kept in this browser from its first letter until the server has it.
//
// An entry is { note, book, state, reason, since, tried, before }. Its state is draft, waiting or
// refused. Once it is `tried`, the server may have it even though no answer came. An edit holds
// the note as it was `before`. It may also hold what the form shows: see composer.js.

import { announce, call } from '../web/site.js'
import * as storage from '../reader/storage.js'

const RETRY_MILLISECONDS = 15000

/** How long unsent words last, to follow "kept". */
export const KEPT = storage.endsWithBrowser ? 'only until this browser is closed' : 'on this device'

const OFFLINE = `Not sent yet. It is kept ${KEPT}, and goes when the server can be reached.`
const SIGNED_OUT = `Your sign-in has expired. This is kept ${KEPT}: open the reading again from your course, and it goes.`
const UNSTORED = 'Not sent yet, and this browser will not store it. Keep this page open, or copy your words.'
const NOT_TAKEN_BACK = 'Discarded here, but it may have reached the server. It will be taken back when you are next online and signed in.'

export const { owner, home } = document.getElementById('outbox').dataset
// By person and course, not by sign-in: the next sign-in sends it, and nobody else's does.
const prefix = `unsent/${owner}/`

/** Fires `change`, and `sent` with each entry whose note the server now has as written, or else null. */
export const outbox = new EventTarget()

const tell = (type, detail) => outbox.dispatchEvent(new CustomEvent(type, { detail }))

export const newId = () => crypto.randomUUID().replaceAll('-', '')

// By revision, so that two tabs that edit one note do not write over each other here either.
export const keyOf = ({ note }) => prefix + (note.revisions?.at(-1) ?? note.id)

export const entries = () => storage.keysFrom(prefix).map(storage.read).filter(Boolean).sort((left, right) => left.since - right.since)

export const isDiscarded = ({ note }) => Boolean(note.intent)

/** The entry as its next revision, which replaces all that came before. */
export const revised = entry => ({ ...entry, note: { ...entry.note, revisions: [...(entry.note.revisions ?? ['']), newId()] } })

/** Store an entry, in place of the `earlier` one that it revises. */
export function keep(entry, earlier = entry) {
  storage.write(keyOf(entry), { since: Date.now(), ...entry })
  if (keyOf(earlier) !== keyOf(entry)) storage.remove(keyOf(earlier))
  tell('change')
}

export function send(entry, earlier) {
  keep({ ...entry, state: 'waiting', reason: undefined, tried: true }, earlier)
  flush()
}

export function discard(entry) {
  storage.remove(keyOf(entry))
  if (!entry.tried) return tell('change')
  const undoing = entry.before ? { ...entry.before, intent: 'restore' } : { text: '', intent: 'delete' }
  const note = { ...entry.note, ...undoing }
  send(entry.before ? revised({ ...entry, note }) : { ...entry, note })
}

function whyWaiting(entry, status) {
  if (!storage.outlivesPage(keyOf(entry))) return UNSTORED
  if (isDiscarded(entry)) return NOT_TAKEN_BACK
  return status === 401 ? SIGNED_OUT : OFFLINE
}

async function deliver(entry) {
  const unchanged = () => JSON.stringify(storage.read(keyOf(entry))) === JSON.stringify(entry)
  if (!unchanged()) return
  try {
    const request = { method: 'POST', body: JSON.stringify(entry.note), signal: AbortSignal.timeout(RETRY_MILLISECONDS) }
    // Read in full: a hotel's sign-in page also answers 200.
    const { message, saved } = await (await call(`${home}notes/${entry.book}`, request)).json()
    if (unchanged()) storage.remove(keyOf(entry))
    announce(message)
    tell('sent', saved ? entry : null)
  } catch ({ status, message }) {
    const refused = [400, 403, 404, 413].includes(status)
    const reason = refused ? `${isDiscarded(entry) ? 'Not taken back' : 'Not saved'}. ${message}` : whyWaiting(entry, status)
    if (!unchanged() || reason === entry.reason) return
    if (refused && isDiscarded(entry)) discard({ ...entry, tried: false })
    else keep({ ...entry, state: refused ? 'refused' : 'waiting', reason })
    announce(reason)
  }
}

let queue = Promise.resolve()

export function flush() {
  queue = queue.then(async () => {
    for (const entry of entries()) if (entry.state === 'waiting') await deliver(entry)
  })
}

addEventListener('online', flush)
setInterval(flush, RETRY_MILLISECONDS)
// Another tab may send what was written in this one.
addEventListener('storage', ({ key, newValue }) => key?.startsWith(prefix) && tell(newValue ? 'change' : 'sent', null))
addEventListener('beforeunload', event => {
  if (storage.keysFrom(prefix).some(key => !storage.outlivesPage(key))) event.preventDefault()
})
