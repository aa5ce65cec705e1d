// Moving a reading by its grip, with a pointer or the keyboard.

const EDGE_PIXELS = 72
const SCROLL_PIXELS = 12

const middle = element => {
  const { top, height } = element.getBoundingClientRect()
  return top + height / 2
}

// Neighbours move past the row, and not the row past them, so it keeps the focus and the pointer.
function stepUp(line) {
  const above = line.previousElementSibling
  if (!above || above.dataset.week === '1') return false
  line.after(above)
  return true
}

function stepDown(line) {
  const below = line.nextElementSibling
  if (below) line.before(below)
  return Boolean(below)
}

const KEYS = {
  ArrowUp: stepUp,
  ArrowDown: stepDown,
  Home: line => { while (stepUp(line)); },
  End: line => { while (stepDown(line)); },
}

/** A row's place, from 1, and its week. */
function placeOf(line) {
  const rows = [...line.parentElement.children]
  const above = rows.slice(0, rows.indexOf(line))
  return {
    place: above.filter(row => row.dataset.key).length + 1,
    week: above.findLast(row => row.dataset.week)?.dataset.week ?? 0,
  }
}

function drag(line, start, { moving, moved, tapped }) {
  const listening = new AbortController()
  const { signal } = listening
  let pointer = start.clientY
  let frame

  function follow() {
    if (pointer < EDGE_PIXELS) scrollBy(0, -SCROLL_PIXELS)
    if (pointer > innerHeight - EDGE_PIXELS) scrollBy(0, SCROLL_PIXELS)
    const before = line.previousElementSibling
    while (line.previousElementSibling && pointer < middle(line.previousElementSibling) && stepUp(line));
    while (line.nextElementSibling && pointer > middle(line.nextElementSibling) && stepDown(line));
    if (before !== line.previousElementSibling) moving(line)
    frame = requestAnimationFrame(follow)
  }

  function drop({ type }) {
    listening.abort()
    if (!frame) return type === 'pointerup' && tapped(line)
    follow()
    cancelAnimationFrame(frame)
    line.classList.remove('dragged')
    moved(line, placeOf(line))
  }

  addEventListener('pointermove', ({ clientY }) => {
    pointer = clientY
    if (frame || Math.abs(pointer - start.clientY) < 4) return
    line.classList.add('dragged')
    follow()
  }, { signal })
  addEventListener('pointerup', drop, { signal })
  addEventListener('pointercancel', drop, { signal })
}

/** `moving(line)` hears each step, `moved(line, {place, week})` the end, `tapped(line)` a click. */
export function makeMovable(board, listeners) {
  board.addEventListener('pointerdown', event => {
    if (event.target.matches('.grip') && event.button === 0) drag(event.target.parentElement, event, listeners)
  })
  board.addEventListener('keydown', event => {
    if (!event.target.matches('.grip')) return
    const line = event.target.parentElement
    if (event.key === 'Enter' || event.key === ' ') listeners.tapped(line)
    else if (event.key in KEYS) {
      KEYS[event.key](line)
      event.target.scrollIntoView({ block: 'nearest' })
      listeners.moving(line)
      listeners.moved(line, placeOf(line))
    } else return
    event.preventDefault()
  })
}
