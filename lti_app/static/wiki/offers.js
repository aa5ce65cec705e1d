// The review queue: verdicts without a reload, "Tick all", and the search's progress.

import { announce, call } from '../web/site.js'

const POLL_MILLISECONDS = 2000

const bulk = document.getElementById('ticked')

function recount(verdict, change) {
  const count = document.querySelector(`[data-count="${verdict}"]`)
  count.textContent = Number(count.textContent) + change
}

async function decide(form, button) {
  if (form.ariaBusy) return
  form.ariaBusy = 'true'
  try {
    await call(form.action, { method: 'POST', body: new FormData(form, button) })
  } catch (error) {
    form.ariaBusy = null
    return announce(error.message)
  }
  const cards = [...document.querySelectorAll('.offers .card')]
  const card = form.closest('.card')
  const next = cards[cards.indexOf(card) + 1] ?? cards[cards.indexOf(card) - 1]
  if (!next) return location.reload()
  recount(bulk.dataset.shown, -1)
  recount(button.value, 1)
  announce(`${button.value === 'waiting' ? 'Put back' : `Now ${button.value}`}: ${card.querySelector('b').textContent}`)
  next.querySelector(`[value="${button.value}"]`).focus()
  const alone = card.parentElement.children.length === 1
  card.closest(alone ? 'section' : 'li').remove()
}

async function follow(panel) {
  const state = await call(panel.dataset.search).then(reply => reply.json(), error => error)
  if (state.status >= 400 && state.status < 500) return
  if (state.running === false) {
    // A reload would lose the place and the ticks of someone who is at work.
    if (!bulk) return location.reload()
    const link = Object.assign(document.createElement('a'), { href: '', textContent: 'Show what it found' })
    panel.firstElementChild.remove()
    return panel.firstElementChild.append('The search has stopped. ', link)
  }
  if (state.step) panel.querySelector('[data-step]').textContent = state.step
  setTimeout(follow, POLL_MILLISECONDS, panel)
}

for (const form of document.querySelectorAll('[data-single]')) {
  form.addEventListener('submit', event => {
    event.preventDefault()
    decide(form, event.submitter)
  })
}

if (bulk) {
  const all = bulk.querySelector('[data-all]')
  all.parentElement.hidden = false
  all.addEventListener('change', () => {
    for (const box of document.querySelectorAll('[form=ticked]')) box.checked = all.checked
  })
}
document.querySelectorAll('[data-search]').forEach(follow)
