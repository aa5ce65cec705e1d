// A reply is read once it has been on the screen for a moment.

import { call } from '../web/site.js'
import { home } from './outbox.js'

const GLANCE_MILLISECONDS = 700

const inView = new Set()
let timer

async function report() {
  const posts = [...inView].filter(post => post.isConnected)
  if (document.hidden || !posts.length) return
  const body = new URLSearchParams(posts.map(post => ['note', post.dataset.id]))
  const { unread, words } = await (await call(`${home}replies/read`, { method: 'POST', body })).json()
  for (const post of posts) {
    watcher.unobserve(post)
    inView.delete(post)
  }
  const sign = document.querySelector('#unread-sign a')
  if (sign) sign.textContent = words
  // They keep their room, so that the text does not move.
  if (!unread) for (const done of document.querySelectorAll('#unread-sign, #mark-all-read')) done.classList.add('cleared')
}

function reportSoon() {
  clearTimeout(timer)
  timer = setTimeout(() => report().catch(() => {}), GLANCE_MILLISECONDS) // else they stay unread
}

const watcher = new IntersectionObserver(changes => {
  for (const { target, isIntersecting } of changes) inView[isIntersecting ? 'add' : 'delete'](target)
  reportSoon()
})

/** Watch the unread replies of a list, as it is now and whenever it is filled again. */
export function watchUnread(list) {
  const watch = () => list.querySelectorAll('[data-unread]').forEach(post => watcher.observe(post))
  new MutationObserver(watch).observe(list, { childList: true })
  watch()
}

document.addEventListener('visibilitychange', reportSoon)
