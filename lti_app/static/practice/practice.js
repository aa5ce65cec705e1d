// Answering without leaving the page. Every link and form works without this.
//
// A `.question` is replaced by the one that its form, or one of its `a[data-swaps]`, leads to.

import { call } from '../web/site.js'

function focusIn(question) {
  const target = question.querySelector('.outcome') ?? question
  target.focus({ preventScroll: true })
  target.scrollIntoView({ block: 'nearest' })
}

function endRestsLater(region) {
  for (const note of region.querySelectorAll('[data-rest]')) {
    note.classList.add('resting')
    setTimeout(() => note.remove(), 1000 * note.dataset.rest)
  }
}

function keepTally(question) {
  const tally = document.querySelector('.practice-tally')
  if (!tally) return
  tally.querySelector(`[data-question="${question.id}"]`)?.classList.toggle('right', question.matches('.right'))
  tally.querySelector('[data-right]').textContent = tally.querySelectorAll('.right').length
}

async function swap(question, address, options) {
  if (question.ariaBusy) return
  question.ariaBusy = true
  question.querySelector('.problem')?.remove()
  const url = new URL(address, location)
  url.searchParams.set('part', 1)
  try {
    const html = await (await call(url, options)).text()
    const next = document.createRange().createContextualFragment(html).firstElementChild
    next.toggleAttribute('data-added', question.hasAttribute('data-added'))
    question.replaceWith(next)
    focusIn(next)
    endRestsLater(next)
    keepTally(next)
  } catch ({ message }) {
    const problem = Object.assign(document.createElement('p'), { className: 'problem', textContent: message })
    problem.setAttribute('role', 'alert')
    question.ariaBusy = null
    question.append(problem)
  }
}

function reveal(question) {
  question.closest('.stop')?.setAttribute('open', '')
  document.querySelector('.sought-question')?.classList.remove('sought-question')
  question.classList.add('sought-question')
  question.focus({ preventScroll: true })
  question.scrollIntoView({ block: 'center' })
}

addEventListener('submit', event => {
  const form = event.target
  const question = form.closest('.question')
  if (!question) return
  event.preventDefault()
  swap(question, form.action, { method: 'POST', body: new URLSearchParams(new FormData(form, event.submitter)) })
})

addEventListener('click', event => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return
  const link = event.target.closest('a[data-swaps], a[data-question]')
  const question = link?.dataset.question ? document.getElementById(link.dataset.question) : link?.closest('.question')
  if (!question) return
  event.preventDefault()
  if (link.dataset.question) reveal(question)
  else swap(question, link.href)
})

// Opening a stop enters its question, so that the page fades before the eye can stray to it.
for (const stop of document.querySelectorAll('.stop')) {
  stop.addEventListener('toggle', () => {
    if (stop.open && !stop.querySelector('.question:focus-within')) stop.querySelector('.question:has(.asking)')?.focus()
  })
}

endRestsLater(document)
const sought = location.hash.startsWith('#q-') && document.getElementById(location.hash.slice(1))
if (sought) reveal(sought)
