// A picture that was shrunk to fit the column opens at its own size.

import { book } from './text.js'

const SHRUNK = 1.15

const dialog = document.getElementById('enlarged')
const frame = dialog.querySelector('.scroll')

function offer(picture) {
  const shrunk = picture.clientWidth > 100 && picture.naturalWidth > SHRUNK * picture.clientWidth
  if (!shrunk || picture.closest('a, button, summary')) return
  Object.assign(picture, { tabIndex: 0, role: 'button', ariaHasPopup: 'dialog', ariaLabel: `Enlarge: ${picture.alt || 'picture'}` })
}

function enlarge(event) {
  const picture = event.target
  if (!picture.matches('img[aria-haspopup]') || (event.key && !['Enter', ' '].includes(event.key))) return
  event.preventDefault()
  frame.replaceChildren(Object.assign(new Image(), { src: picture.currentSrc, alt: picture.alt }))
  dialog.showModal()
}

const offerAll = () => book.querySelectorAll('img').forEach(offer)

offerAll()
addEventListener('redrawn', offerAll)
book.addEventListener('load', ({ target }) => offer(target), { capture: true })
book.addEventListener('click', enlarge)
book.addEventListener('keydown', enlarge)
