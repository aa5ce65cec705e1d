// Applies this device's choices of type and colour before the page is drawn, and when they change.
{
  const { style, dataset } = document.documentElement
  const apply = chosen => {
    const { size, zoom, ...named } = (window.appearance = chosen)
    if (size) style.setProperty('--text-scale', size / 100)
    if (zoom) style.setProperty('--zoom', zoom / 100)
    Object.assign(dataset, named)
  }
  if (parent !== window) dataset.framed = ''
  // A PDF's pages are too small to read on a phone, whichever way it is held. A hidden frame has no width.
  dataset.view = Math.min(innerWidth || Infinity, screen.width) >= 700 && screen.height >= 500 ? 'pages' : 'text'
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
