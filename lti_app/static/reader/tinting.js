// Tints ranges with boxes laid over the page, in a browser that has no CSS.highlights.

const BOX = 'position: absolute; pointer-events: none; background: var(--accent)'

const tinted = new Map() // ranges, by name
const layer = Object.assign(document.createElement('div'), { id: 'tints' })

function boxOver({ left, top, width, height }) {
  const box = document.createElement('div')
  box.style.cssText = `${BOX}; left: ${left + scrollX}px; top: ${top + scrollY}px; width: ${width}px; height: ${height}px`
  return box
}

function draw() {
  layer.replaceChildren(...[...tinted.values()].flat().flatMap(range => [...range.getClientRects()].map(boxOver)))
}

export function tintWithBoxes(name, ranges) {
  tinted.set(name, ranges)
  draw()
}

layer.style.cssText = 'position: absolute; inset: 0 0 auto; opacity: 0.22'
document.body.append(layer)
const observer = new ResizeObserver(draw)
for (const element of [document.body, document.querySelector('main'), document.getElementById('book')]) observer.observe(element)
addEventListener('scroll', ({ target }) => target !== document && draw(), { capture: true }) // a wide table
