// Filling in many rows of the activities page at once. Saving is the form's own business.

import { localValue } from './assignments.js'
import { announce } from '../web/site.js'

const panel = document.getElementById('together')
const ticks = [...document.querySelectorAll('[data-tick]')]

const dueInput = parent => parent.querySelector('[type=datetime-local]')
const number = id => document.getElementById(id).valueAsNumber || 0

// By the calendar, so that the hour stays the same across a change of the clocks.
function daysAfter(value, days) {
  if (!value) return ''
  const date = new Date(value)
  date.setDate(date.getDate() + days)
  return localValue(date)
}

const changes = {
  dates(row, position) { dueInput(row).value = daysAfter(dueInput(panel).value, position * number('days-apart')) },
  shift(row) { dueInput(row).value = daysAfter(dueInput(row).value, number('days-later')) },
  rule(row) { row.querySelector('select').value = panel.querySelector('select').value },
}

if (panel) {
  const all = document.getElementById('tick-all')
  for (const control of [panel, all, ...ticks]) control.hidden = false
  all.addEventListener('change', () => ticks.forEach(tick => { tick.checked = all.checked }))
  panel.addEventListener('click', ({ target }) => {
    if (!target.dataset.change) return
    if (target.dataset.change === 'dates' && !dueInput(panel).value) {
      announce('Choose the first due date, with its time.')
      return dueInput(panel).focus()
    }
    const rows = ticks.filter(tick => tick.checked).map(tick => tick.closest('tr'))
    rows.forEach(changes[target.dataset.change])
    announce(rows.length ? `Filled in for ${rows.length}. Save to keep it.` : 'Tick some activities first.')
  })
}
