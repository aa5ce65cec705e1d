// Ticking a chapter ticks its sections, and the foot of the picker says what will be made.

import { call } from '../web/site.js'

const form = document.getElementById('picker')
const boxesIn = item => [...item.querySelectorAll('[type=checkbox]')]
const bookChoice = document.getElementById('shown-book')
// Uploading or naming an article loads the page again, which must not lose what was ticked.
const TICKS = `ticks ${location.pathname} ${Boolean(form?.elements.source)}`
const tickOf = box => `${box.name} ${box.value}`
const tickedIn = part => [...part.querySelectorAll(':is([name=ticked], [name=opening]):checked')]
let asking

function spread(box) {
  const item = box.closest('li')
  for (const below of boxesIn(item)) Object.assign(below, { checked: box.checked, indeterminate: false })
  for (let above = item; (above = above.parentElement.closest('li'));) {
    const [own, ...below] = boxesIn(above)
    own.checked = below.every(child => child.checked)
    own.indeterminate = !own.checked && below.some(child => child.checked)
  }
}

function keepTicks(ticked) {
  try {
    sessionStorage.setItem(TICKS, JSON.stringify(ticked.map(tickOf)))
  } catch { /* the browser refuses storage to the LMS's frame */ }
}

function restoreTicks() {
  try {
    const kept = new Set(JSON.parse(sessionStorage.getItem(TICKS)))
    for (const box of boxesIn(form).filter(box => kept.has(tickOf(box)))) spread(Object.assign(box, { checked: true }))
  } catch { /* as above */ }
}

function showBook() {
  for (const part of document.querySelectorAll('[data-book]')) part.hidden = part.dataset.book !== bookChoice.value
}

function markBooks() {
  for (const option of bookChoice?.options ?? []) {
    const isTicked = tickedIn(form.querySelector(`ul[data-book="${option.value}"]`)).length
    option.textContent = `${option.dataset.title}${isTicked ? ' (ticked)' : ''}`
  }
}

async function preview() {
  const { due, grading, title, 'title-zone': titleZone } = form.elements
  const outcome = document.getElementById('outcome')
  const ticked = tickedIn(form).length
  keepTicks(tickedIn(form))
  markBooks()
  for (const rule of form.querySelectorAll('[data-rule]')) rule.hidden = rule.dataset.rule !== grading.value
  form.querySelector('.primary').disabled = !ticked
  const mine = asking = ticked
    ? call(form.dataset.preview, { method: 'POST', body: new URLSearchParams(new FormData(form)) }).then(reply => reply.json())
    : { titles: [] }
  const { titles = [], time, message } = await Promise.resolve(mine).catch(error => error)
  if (mine !== asking) return
  title.placeholder = titles.length === 1 ? titles[0] : ''
  title.disabled = titles.length > 1
  if (titleZone) {
    titleZone.value = Intl.DateTimeFormat().resolvedOptions().timeZone
    titleZone.closest('label').hidden = !due.value || titles.length > 1
  }
  const made = `${time} in ${titles.length} ${titles.length === 1 ? 'activity' : 'activities'}: ${titles.join(' · ')}`
  outcome.textContent = message ?? (titles.length ? made : 'Tick the chapters or sections to read.')
}

if (form) {
  form.addEventListener('change', ({ target }) => {
    if (target.closest('.sections')) spread(target)
    preview()
  })
  // A second click would make the activities twice.
  form.addEventListener('submit', () => { form.querySelector('.primary').disabled = true })
  bookChoice?.addEventListener('change', showBook)
  restoreTicks()
  addEventListener('pageshow', preview)
}
