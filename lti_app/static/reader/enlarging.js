// A picture that was shrunk to fit the column opens at its own size.

const PICTURE = '.book img'
const SHRUNK = 1.15

const dialog = document.getElementById('enlarged')
const frame = dialog.querySelector('.scroll')

function offer(picture) {
  const shrunk = picture.clientWidth > 100 && picture.naturalWidth > SHRUNK * picture.clientWidth
  if (!shrunk || picture.closest('a, button, summary, label')) return
  Object.assign(picture, { tabIndex: 0, role: 'button', ariaHasPopup: 'dialog', ariaLabel: `Enlarge: ${picture.alt || 'picture'}` })
}

function enlarge(event) {
  const picture = event.target
  if (!picture.matches('img[aria-haspopup]') || (event.key && !['Enter', ' '].includes(event.key))) return
  event.preventDefault()
  frame.replaceChildren(Object.assign(new Image(), { src: picture.currentSrc, alt: picture.alt }))
  dialog.showModal()
}

const offerAll = () => document.querySelectorAll(PICTURE).forEach(offer)

offerAll()
addEventListener('redrawn', offerAll)
// Passages arrive later, and a picture in one that is folded has no width yet.
document.addEventListener('load', ({ target }) => target.matches(PICTURE) && offer(target), { capture: true })
document.addEventListener('toggle', offerAll, { capture: true })
document.addEventListener('click', enlarge)
document.addEventListener('keydown', enlarge)
