// Applies this device's choices of type and colour before the page is drawn, and when they change.
{
  const { style, dataset } = document.documentElement
  const apply = chosen => {
    const { size, ...named } = (window.appearance = chosen)
    if (size) style.setProperty('--text-scale', size / 100)
    Object.assign(dataset, named)
  }
  if (parent !== window) dataset.framed = ''
  addEventListener('appearance', ({ detail }) => apply(detail))
  try {
    // A full tab has a storage of its own, so it takes over the choices made in the frame.
    if (window.name.startsWith('full-tab')) {
      window.name = ''
      if (opener?.appearance) localStorage.appearance = JSON.stringify(opener.appearance)
    }
    if (localStorage.appearance) apply(JSON.parse(localStorage.appearance))
  } catch {
    // A browser may refuse storage to a page in the LMS's frame.
  }
}
