// Passages, definitions and checks without leaving the page. Every link and form works without this.
//
//   a[data-sheet=ID]   opens that sheet
//   a[data-into=ID]    loads its page's changing part into that region, by default its own
//   [data-source=URL]  a region that reloads from there after one of its forms is sent
//   [data-follows]     a region that shows the page to which its form leads
//   form[data-leaves]  is sent as it would be without this, though it is in a region
//   form[data-toggles] is sent quietly, and its button stays pressed

import { announce, call, openSheet, WOULD_LOWER_GRADES } from '../web/site.js'

const REGION = '[data-source], [data-follows]'

function open(sheet) {
  document.getElementById('message').replaceChildren() // it would cover a bottom sheet
  openSheet(sheet)
}

async function load(region, address) {
  const url = new URL(address, location)
  url.searchParams.set('part', 1)
  region.innerHTML = await (await call(url)).text()
  return region.querySelector('[data-message]').dataset.message
}

/** Load a region. The focus stays on the same control if that is still there, else starts over. */
async function show(region, address, control) {
  const message = await load(region, address)
  const sheet = region.closest('.sheet')
  if (sheet) openBeside(sheet, control)
  const same = control.dataset.focus ?? `[aria-label="${CSS.escape(control.ariaLabel)}"]`
  const target = region.querySelector(same) ?? region.querySelector('summary, .outcome, legend, button')
  target?.focus({ preventScroll: Boolean(sheet) })
  if (message) announce(message)
}

async function send(form, button, region) {
  const fields = new URLSearchParams(new FormData(form, button))
  const { next, message } = await (await call(form.action, { method: 'POST', body: fields })).json()
  if (!region) {
    for (const other of form.querySelectorAll('[aria-pressed]')) other.ariaPressed = other === button
    return announce(message)
  }
  await show(region, region.dataset.source ?? next, button)
}

function openBeside(sheet, link) {
  open(sheet)
  link.ariaExpanded = true
  sheet.addEventListener('close', () => (link.ariaExpanded = null), { once: true })
  const words = link.getBoundingClientRect()
  sheet.style.setProperty('--level', `${Math.min(words.top - 20, innerHeight - sheet.offsetHeight - 16)}px`)
  // A bottom sheet must not hide the words that it explains.
  const card = sheet.getBoundingClientRect()
  const covered = words.bottom + 48 - card.top
  if (covered > 0 && card.left < words.right) scrollBy(0, covered)
}

let unconfirmed

const explain = error => announce(error.message)

addEventListener('click', event => {
  const link = event.target.closest('a[data-sheet], a[data-into]')
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return
  event.preventDefault()
  link.focus({ preventScroll: true }) // a tap does not, and closing a sheet returns to the focus
  const { sheet, into } = link.dataset
  if (sheet) openBeside(document.getElementById(sheet), link)
  else show(into ? document.getElementById(into) : link.closest(REGION), link.href, link).catch(explain)
})

// On a phone the sheet would cover the place to which its link leads.
document.getElementById('aids')?.addEventListener('click', ({ target, currentTarget }) => {
  if (target.closest('a[href^="#"]')) currentTarget.close()
})

const isDetour = document.querySelector('.step-end') !== null

// A tap on the text puts a definition away, and the book's own links keep a detour's way back.
document.getElementById('book')?.addEventListener('click', ({ target }) => {
  const link = target.closest('a[href]')
  if (!link) document.querySelector('.definition[open]')?.close()
  else if (isDetour && /^[a-z0-9-]+(#|$)/.test(link.getAttribute('href'))) link.search = location.search
})

addEventListener('submit', event => {
  const form = event.target
  const region = form.closest(REGION)
  if ((!region && !('toggles' in form.dataset)) || 'leaves' in form.dataset || form === unconfirmed) return
  event.preventDefault()
  send(form, event.submitter, region).catch(error => {
    if (error.status !== WOULD_LOWER_GRADES) return explain(error)
    unconfirmed = form
    form.requestSubmit(event.submitter)
  })
})
