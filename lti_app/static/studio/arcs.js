// Arcs between the studio's readings. They follow the rows, so they move with a drag.

const SVG = 'http://www.w3.org/2000/svg'

/** Read the ties from a list as the server sent it, and return a function that draws them. */
export function arcsFor(order) {
  const svg = order.querySelector('.arcs')
  const lines = [...order.querySelectorAll('.line')]
  const ties = lines.flatMap(user => user.dataset.needs.split(' ').filter(Boolean).map((need, rank) => {
    const [teacher, weight] = need.split(':').map(Number)
    return { user, teacher: lines[teacher], weight, rank }
  }))

  return function draw(focus = order.querySelector('.selected')) {
    const { top, width } = svg.getBoundingClientRect()
    const middles = new Map(lines.map(line => {
      const grip = line.firstElementChild.getBoundingClientRect()
      return [line, grip.top + grip.height / 2 - top]
    }))
    const paths = ties.flatMap(({ user, teacher, weight, rank }) => {
      const [from, to] = [middles.get(teacher), middles.get(user)]
      const [late, near] = [from > to, focus === user || focus === teacher]
      // At rest each reading shows its strongest tie alone, or the picture would be a thicket.
      if (rank > 0 && !late && !near) return []
      const span = Math.abs(to - from)
      const reach = width - 1.33 * width * span / (span + 220)
      const path = document.createElementNS(SVG, 'path')
      path.setAttribute('d', `M${width} ${from}C${reach} ${from} ${reach} ${to} ${width} ${to}`)
      path.setAttribute('stroke-width', Math.min(3, 0.75 + Math.sqrt(weight) / 3))
      path.classList.toggle('late', late)
      path.classList.toggle('near', near)
      return [path]
    })
    svg.classList.toggle('focused', Boolean(focus))
    svg.replaceChildren(...paths)
  }
}
