// The reader's tools load once the text is drawn, so that they take none of a slow link from it.

const drawn = new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)))

// Asked for together, or each level of imports would cost a round trip.
const modules = [
  ...['place', 'options', 'text', 'storage', 'enlarging', 'keyboard'].map(name => `./${name}.js`),
  ...['margin', 'outbox', 'composer', 'threads', 'painting', 'choosing', 'unread'].map(name => `../notes/${name}.js`),
]
const ready = drawn.then(() => Promise.all(modules.map(path => import(path))))

if (!('popover' in document.body)) import('./footnotes.js')

// A press that comes before the tools do is kept for them.
function wait(event) {
  event.preventDefault()
  const tool = event.currentTarget
  ready.then(() => tool.click())
}
const tools = document.querySelectorAll('#open-notes, #open-options')
for (const tool of tools) tool.addEventListener('click', wait)
ready.finally(() => {
  for (const tool of tools) tool.removeEventListener('click', wait)
  document.getElementById('reading').dataset.ready = ''
})
