// From the LMS's frame to a full tab, signed in and at the same place.

import { announce, call } from '../web/site.js'

const button = document.getElementById('full-tab')

async function addressHere() {
  const inText = document.getElementById('reading') && scrollY > 0
  const hash = inText ? `#at=${(await import('./text.js')).offsetInView()}` : location.hash
  return location.pathname + location.search + hash
}

function post(action, target, fields) {
  const form = Object.assign(document.createElement('form'), { method: 'post', action, target, hidden: true })
  for (const [name, value] of Object.entries(fields)) form.append(Object.assign(document.createElement('input'), { name, value }))
  document.body.appendChild(form).submit()
}

button.addEventListener('click', async () => {
  // Opened at once, since a browser allows it only during the press. appearance.js knows the name.
  const name = `full-tab-${Date.now()}`
  const tab = open('', name)
  if (!tab) return announce('The browser blocked the new tab. Allow pop-ups for this site, then try again.')
  tab.document.body.textContent = 'Opening…'
  try {
    const { door, secret } = await (await call(button.dataset.offer, { method: 'POST' })).json()
    if (!tab.closed) post(door, name, { secret, page: await addressHere() })
  } catch (error) {
    tab.close()
    announce(error.message)
  }
})
