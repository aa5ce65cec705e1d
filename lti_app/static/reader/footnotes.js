// Opens a footnote where it is cited, in a browser that has no popovers. book.css draws it.

let opened = null // { note, citation }

function close() {
  opened?.note.removeAttribute('data-popped')
  opened?.citation.setAttribute('aria-expanded', false)
  opened = null
}

addEventListener('click', ({ target }) => {
  const citation = target.closest('[popovertarget]')
  if (!citation && opened?.note.contains(target)) return
  const wasOpen = opened?.citation === citation
  close()
  if (!citation || wasOpen) return
  opened = { citation, note: document.getElementById(citation.getAttribute('popovertarget')) }
  opened.note.setAttribute('data-popped', '')
  citation.setAttribute('aria-expanded', true)
})

addEventListener('keydown', ({ key }) => key === 'Escape' && close())
