// What every page shares: calls to our server, the message line, sheets, and coming back to a page.

const MESSAGE_MILLISECONDS = 9000

let messageTimer

function clearMessageLater() {
  clearTimeout(messageTimer)
  messageTimer = setTimeout(() => document.getElementById('message').replaceChildren(), MESSAGE_MILLISECONDS)
}

/** Show a line for a few seconds, and speak it to a screen reader. */
export function announce(text) {
  const line = Object.assign(document.createElement('p'), { className: 'notice', textContent: text })
  document.getElementById('message').replaceChildren(line)
  clearMessageLater()
}

/** The status of a form that staff must confirm. Sent as a plain form, it leads to the question. */
export const WOULD_LOWER_GRADES = 428

/** Fetch from our server. A failure throws an Error with a `status` and words fit to show. */
export async function call(url, options = {}) {
  let response
  try {
    response = await fetch(url, { ...options, headers: { Accept: 'application/json', ...options.headers } })
  } catch {
    throw Object.assign(new Error('The server cannot be reached. Check your connection.'), { status: 0 })
  }
  if (response.ok) return response
  const { error } = await response.json().catch(() => ({}))
  throw Object.assign(new Error(error ?? `The server answered ${response.status}. Try again.`), { status: response.status })
}

/** Open a `<dialog class="sheet">` beside the text. Closing it returns the focus. */
export function openSheet(sheet) {
  for (const other of document.querySelectorAll('.sheet[open]')) other.close()
  sheet.show()
}

addEventListener('click', ({ target }) => {
  target.closest('.sheet-close')?.closest('dialog')?.close()
})

addEventListener('keydown', ({ key }) => {
  if (key === 'Escape') document.querySelector('.sheet[open]')?.close()
})

addEventListener('submit', event => {
  const question = event.submitter?.dataset.confirm
  if (question && !confirm(question)) event.preventDefault()
})

// Safari's Tab key passes over what scrolls. Panels open and quotations arrive later, so each Tab looks again.
function letWideFormulasTakeFocus() {
  for (const formula of document.querySelectorAll('.quotation math:not([tabindex])')) {
    if (formula.scrollWidth > formula.clientWidth + 2) formula.setAttribute('tabindex', 0)
  }
}
document.fonts.ready.then(letWideFormulasTakeFocus)
addEventListener('keydown', ({ key }) => key === 'Tab' && letWideFormulasTakeFocus())

// An LMS's frame has no Back button of its own, and going back restores what was typed.
const goBack = document.getElementById('go-back')
if (goBack) Object.assign(goBack, { hidden: false, onclick: () => history.back() })

// Firefox forgets what was typed into a page that it may not store, so the history entry keeps it.
const fields = () => [...document.querySelectorAll('form [name]:is(textarea, select, input:not([type=hidden], [type=file]))')]
const stateOf = field => (['checkbox', 'radio'].includes(field.type) ? 'checked' : 'value')
const identify = field => [field.form.getAttribute('action'), field.name, stateOf(field) === 'checked' && field.value].join()

addEventListener('submit', ({ target, defaultPrevented }) => {
  if (defaultPrevented || target.method !== 'post') return
  const typed = fields().flatMap((field, position) => (field.form === target ? [[position, identify(field), field[stateOf(field)]]] : []))
  history.replaceState({ typed }, '')
})

if (performance.getEntriesByType('navigation')[0]?.type === 'back_forward') {
  const present = fields()
  for (const [position, identity, state] of history.state?.typed ?? []) {
    const field = present[position]
    if (field && identify(field) === identity) field[stateOf(field)] = state
  }
}

// Somebody else may be at this computer by the time a page is seen again, by Back or in an old tab.
const [, launch] = location.pathname.match(/^\/l\/(\w+)\//) ?? []

/** Whether the sign-in stands, or undefined if the server did not say. */
async function stillSignedIn() {
  const response = await fetch(`/signed-in/${launch}`).catch(() => ({}))
  return { 204: true, 401: false }[response.status]
}

function askForPageAgain() {
  document.body.replaceChildren()
  document.title = 'Foreread'
  location.replace(location.pathname + location.search)
}

if (launch) {
  // Browsers keep whole pages in memory for Back, even those that they are told not to store.
  addEventListener('pageshow', async ({ persisted }) => {
    if (!persisted) return
    document.body.style.opacity = 0
    if (await stillSignedIn()) document.body.style.opacity = ''
    else askForPageAgain()
  })
  document.addEventListener('visibilitychange', async () => {
    if (!document.hidden && (await stillSignedIn()) === false) askForPageAgain()
  })
}

// A live region speaks only of changes, so the message that came with the page is said again.
const arrived = document.getElementById('message').textContent.trim()
if (arrived) announce(arrived)

// A note that waits for the network goes from any page. One with the notes' form sends its own.
if (document.getElementById('outbox') && !document.getElementById('composer')) {
  try {
    if (Object.keys(localStorage).some(key => key.startsWith('unsent/'))) import('../notes/outbox.js').then(({ flush }) => flush())
  } catch {
    // Nothing waits where nothing can be stored.
  }
}
