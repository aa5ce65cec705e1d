// The studio. The server makes every change and draws the board; this sends it and swaps it in.

import { arcsFor } from './arcs.js'
import { makeMovable } from './reordering.js'
import { announce, call } from '../web/site.js'

const POLL_MILLISECONDS = 2000

const board = document.getElementById('board')
let selected = board.querySelector('.selected')?.dataset.key ?? ''
let revision = board.querySelector('[data-revision]').dataset.revision
let queue = Promise.resolve()
let waiting = 0
let drawArcs
let poll

function settle() {
  drawArcs = arcsFor(board.querySelector('.order'))
  drawArcs()
  const { earliest, latest } = board.querySelector('.more')?.dataset ?? {}
  board.querySelectorAll('.line').forEach((line, place) => line.classList.toggle('room', place >= earliest && place <= latest))
  clearTimeout(poll)
  if (board.querySelector('[data-waiting]')) poll = setTimeout(checkAnalyses, POLL_MILLISECONDS)
}

/** Replace the board, keeping the focus, the open panels and the chosen row's place on screen. */
function show(html) {
  const focus = board.contains(document.activeElement) && document.activeElement
  const anchor = (focus && focus.closest('.line')) || null
  const top = anchor?.getBoundingClientRect().top
  const open = [...board.querySelectorAll('details[open]')].map(details => details.id)
  const { scrollTop } = board.querySelector('aside')
  board.innerHTML = html
  for (const id of open) document.getElementById(id)?.setAttribute('open', '')
  board.querySelector('aside').scrollTop = scrollTop
  const row = anchor && document.getElementById(anchor.id)
  if (row) scrollBy(0, row.getBoundingClientRect().top - top)
  if (focus) {
    const again = document.getElementById(focus.id)
    const target = again && !again.disabled ? again : document.getElementById('verdict')
    target.focus({ preventScroll: true })
  }
  settle()
}

const fetchBoard = () => call(`${board.dataset.page}?${new URLSearchParams({ at: selected })}`).then(reply => reply.json())

/** Run requests one at a time, so that each names the revision that the one before made. */
function enqueue(request) {
  waiting += 1
  board.ariaBusy = 'true'
  queue = queue.then(request).catch(error => {
    announce(error.message)
    // The rows may have moved on screen, so they are put back as the server has them.
    return fetchBoard().catch(() => null)
  }).then(reply => {
    waiting -= 1
    revision = reply?.revision ?? revision
    if (waiting) return reply
    board.ariaBusy = 'false'
    if (reply && !board.querySelector('.dragged')) show(reply.html)
    return reply
  })
  return queue
}

async function send(url, body, say) {
  const reply = await enqueue(async () => {
    body.set('revision', revision)
    body.set('at', selected)
    return (await call(url, { method: 'POST', body })).json()
  })
  if (reply?.said) say(reply.said)
}

async function select(key) {
  selected = key
  history.replaceState(null, '', key ? `?${new URLSearchParams({ at: key })}` : location.pathname)
  await enqueue(fetchBoard)
  const line = board.querySelector('.selected')
  line?.scrollIntoView({ block: 'nearest' })
  if (!line?.contains(document.activeElement)) line?.querySelector('.title').focus({ preventScroll: true })
}

async function checkAnalyses() {
  const { html } = await fetchBoard().catch(() => ({}))
  const done = html && !new DOMParser().parseFromString(html, 'text/html').querySelector('[data-waiting]')
  if (done) enqueue(fetchBoard)
  else poll = setTimeout(checkAnalyses, POLL_MILLISECONDS)
}

function speak(said) {
  document.getElementById('spoken').textContent = `${said} ${document.getElementById('verdict').textContent.trim()}.`
}

makeMovable(board, {
  moving: line => drawArcs(line),
  moved: (line, where) => send(board.dataset.move, new URLSearchParams({ key: line.dataset.key, ...where }), speak),
  tapped: line => select(line.dataset.key === selected ? '' : line.dataset.key),
})

// On the window, so that it runs after site.js has asked any question of confirmation.
addEventListener('submit', event => {
  if (event.defaultPrevented || !event.target.matches('[data-act]')) return
  event.preventDefault()
  send(event.target.action, new FormData(event.target, event.submitter), announce)
})

board.addEventListener('click', event => {
  const link = event.target.closest('[data-select]')
  if (!link) return
  event.preventDefault()
  select(link.dataset.select)
})

board.addEventListener('pointerover', ({ target, buttons }) => {
  if (!buttons && target.matches('.grip')) drawArcs(target.parentElement)
})
board.addEventListener('pointerout', ({ target, buttons }) => {
  if (!buttons && target.matches('.grip')) drawArcs()
})

settle()
new ResizeObserver(() => drawArcs()).observe(board)
