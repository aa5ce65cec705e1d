// Ticking a chapter ticks its sections, and the foot of the picker says what will be made.

import { call } from '../web/site.js'

const form = document.getElementById('picker')
const boxesIn = item => [...item.querySelectorAll('[type=checkbox]')]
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

async function preview() {
  const { due, grading, title, 'title-zone': titleZone } = form.elements
  const outcome = document.getElementById('outcome')
  const ticked = form.querySelector('[name=ticked]:checked')
  for (const rule of form.querySelectorAll('[data-rule]')) rule.hidden = rule.dataset.rule !== grading.value
  form.querySelector('.primary').disabled = !ticked
  const mine = asking = ticked
    ? call(form.dataset.preview, { method: 'POST', body: new URLSearchParams(new FormData(form)) }).then(reply => reply.json())
    : { titles: [] }
  const { titles = [], message } = await Promise.resolve(mine).catch(error => error)
  if (mine !== asking) return
  title.placeholder = titles.length === 1 ? titles[0] : ''
  title.disabled = titles.length > 1
  if (titleZone) {
    titleZone.value = Intl.DateTimeFormat().resolvedOptions().timeZone
    titleZone.closest('label').hidden = !due.value || titles.length > 1
  }
  const made = `${titles.length} ${titles.length === 1 ? 'activity' : 'activities'}: ${titles.join(' · ')}`
  outcome.textContent = message ?? (titles.length ? made : 'Tick the chapters or sections to read.')
}

if (form) {
  form.addEventListener('change', ({ target }) => {
    if (target.type === 'checkbox') spread(target)
    preview()
  })
  // A second click would make the activities twice.
  form.addEventListener('submit', () => { form.querySelector('.primary').disabled = true })
  addEventListener('pageshow', preview)
}
