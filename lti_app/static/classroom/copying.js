// Buttons that copy a part of the page.

import { announce } from '../web/site.js'

for (const button of document.querySelectorAll('[data-copies]')) {
  button.hidden = false
  button.addEventListener('click', () => {
    getSelection().selectAllChildren(document.getElementById(button.dataset.copies))
    const text = getSelection().toString().trim()
    const asPlainText = event => {
      event.clipboardData.setData('text/plain', text)
      event.preventDefault()
    }
    // An LMS's frame is not allowed `navigator.clipboard`.
    addEventListener('copy', asPlainText)
    announce(document.execCommand('copy') ? 'Copied.' : 'It is selected. Copy it with your keyboard.')
    removeEventListener('copy', asPlainText)
  })
}
