// Fitting a page to its reader: dates, which come in UTC, to their time; the frame to their screen.

const DATE_INPUTS = 'input[type=datetime-local]'
const COMFORTABLE_HEIGHT = 600

/** A Date as the value of a datetime-local input. */
export function localValue(date) {
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16)
}

for (const time of document.querySelectorAll('time[datetime*=T]')) {
  const date = new Date(time.dateTime)
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric'
  time.textContent = date.toLocaleString([], { weekday: 'short', day: 'numeric', month: 'short', year, hour: 'numeric', minute: '2-digit' })
}
for (const label of document.querySelectorAll('[data-zone]')) {
  label.textContent = `${Intl.DateTimeFormat().resolvedOptions().timeZone.split('/').at(-1).replaceAll('_', ' ')} time`
}
for (const input of document.querySelectorAll(DATE_INPUTS)) {
  if (input.defaultValue) input.defaultValue = localValue(new Date(`${input.defaultValue}Z`))
}

addEventListener('formdata', ({ target, formData }) => {
  for (const input of target.querySelectorAll(DATE_INPUTS)) {
    if (input.value) formData.set(input.name, new Date(input.value).toISOString())
  }
})

// Canvas makes a frame taller on request. Moodle sizes its own, and ignores the request.
if (parent !== window && innerHeight < COMFORTABLE_HEIGHT) {
  parent.postMessage({ subject: 'lti.frameResize', height: COMFORTABLE_HEIGHT }, '*')
}
