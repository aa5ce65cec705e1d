// The buttons of a list of notes, and the notes that have not reached the server.

import { announce, call } from '../web/site.js'
import { compose, composer, offers, quoteOf } from './composer.js'
import { discard, entries, flush, isDiscarded, KEPT, keyOf, newId, outbox } from './outbox.js'
import { watchUnread } from './unread.js'

export const threads = document.getElementById('threads')
export const unsent = document.getElementById('unsent')

function unsentCard(entry) {
  const { note, state, reason } = entry
  const card = document.getElementById('unsent-note').content.firstElementChild.cloneNode(true)
  card.dataset.thread = note.thread ?? note.id
  card.dataset.key = keyOf(entry)
  card.querySelector('blockquote').append(quoteOf(entry))
  card.querySelector('.notice').textContent = reason ?? (state === 'draft' ? `A draft. It is kept ${KEPT}.` : 'Sending…')
  card.querySelector('.words').textContent = note.text ?? ''
  if (isDiscarded(entry)) card.querySelector('.actions').remove()
  return card
}

function entryToWrite(button) {
  const thread = button.closest('.thread')
  const { thread: threadId, book, audience, colour, passage, anonymous } = thread.dataset
  // With its passage, so that the words have a place even if the note is deleted meanwhile.
  const about = { ...JSON.parse(passage), audience, colour }
  const seenBy = `${thread.querySelector('.seen-by').textContent.trim()}.`
  const quote = thread.querySelector('.quotation').outerHTML
  const staysAnonymous = anonymous === 'always'
  if ('reply' in button.dataset) {
    return { note: { ...about, id: newId(), thread: threadId, kind: 'note', anonymous: Boolean(anonymous) }, book, quote, seenBy, staysAnonymous }
  }
  const post = button.closest('.post')
  const { id, kind, revision, text } = post.dataset
  const before = { text, audience, colour, members: '', anonymous: 'anonymous' in post.dataset }
  const note = { ...about, ...before, id, kind, thread: id === threadId ? undefined : threadId, revisions: [revision] }
  const isSettled = note.thread || 'answered' in thread.dataset || !offers(audience)
  const begun = entries().findLast(entry => entry.note.id === id && !isDiscarded(entry))
  return begun ?? { note, before, book, quote, staysAnonymous: staysAnonymous && id !== threadId, seenBy: isSettled ? seenBy : undefined, sharedWith: audience === 'group' ? seenBy : undefined }
}

/**
 * `refresh` fetches the list anew. `back` shows it again after the composer, and `belongs` says
 * whether an unsent entry is for this page.
 */
export function manageThreads({ refresh, back = () => {}, belongs = () => true }) {
  const showUnsent = () => unsent.replaceChildren(...entries().filter(entry => [entry.book, ''].includes(composer.dataset.book) && belongs(entry)).map(unsentCard))

  function focusNear(id, thread) {
    const near = document.getElementById(id) ?? document.querySelector(`.thread[data-thread="${thread}"]`)
    near?.focus()
  }

  async function reload() {
    const { id } = document.activeElement
    const thread = document.activeElement.closest('.thread')?.dataset.thread
    await refresh()
    showUnsent()
    if (thread && document.activeElement === document.body) focusNear(id, thread)
  }

  addEventListener('click', ({ target }) => {
    const button = target.closest('[data-reply], [data-edit], [data-continue], [data-discard]')
    const { key, thread } = button?.closest('.thread')?.dataset ?? {}
    if (!thread) return
    const entry = key ? entries().find(entry => keyOf(entry) === key) : entryToWrite(button)
    if (!entry) return showUnsent()
    if ('discard' in button.dataset) return confirm('Discard what you wrote?') && discard(entry)
    compose(entry, () => {
      back()
      focusNear(button.id, thread)
    })
  })

  // On the window, to come after the page's own question before deleting.
  addEventListener('submit', async event => {
    if (event.defaultPrevented || !threads.contains(event.target)) return
    event.preventDefault()
    try {
      const response = await call(event.target.action, { method: 'POST', body: new URLSearchParams({ on: event.submitter.value }) })
      announce((await response.json()).message)
      await reload()
    } catch (error) {
      if (error.status === 428) {
        // It would lower a grade, and a whole page asks about that.
        event.target.append(Object.assign(document.createElement('input'), { type: 'hidden', name: 'on', value: event.submitter.value }))
        return event.target.submit()
      }
      announce(error.message)
      if (error.status === 409) await reload()
    }
  })

  outbox.addEventListener('change', showUnsent)
  outbox.addEventListener('sent', () => reload().catch(error => announce(error.message)))
  showUnsent()
  watchUnread(threads)
  flush()
}
