// Runs in a page, and finds the controls that are clipped, covered or absurdly sized.

window.controlCheck = (() => {
  const CONTROLS = 'a[href], button, input, select, textarea, summary, label:has(input)'
  const PANELS = 'dialog, [popover], .dock'
  const SLACK = 2
  const SMALLEST = 10
  const MOST_PADDING = 64 // above and below a control's words, together

  const nameOf = element => element.id ? `#${element.id}` : `${element.localName} "${(element.textContent.trim() || element.name || '').slice(0, 40)}"`
  const isSeen = element =>
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && !element.closest('.visually-hidden, .skip, [inert]')
  const spillsSideways = (box, frame) => box.left < frame.left - SLACK || box.right > frame.right + SLACK
  const spills = (box, frame) => spillsSideways(box, frame) || box.top < frame.top - SLACK || box.bottom > frame.bottom + SLACK
  const screenBox = () => new DOMRect(0, 0, document.documentElement.clientWidth, innerHeight)

  function* holdersOf(element) {
    for (let holder = element.parentElement; holder !== document.body; holder = holder.parentElement) {
      yield holder
      if (getComputedStyle(holder).position === 'fixed') return
    }
  }

  function isAbsurd(control, box) {
    if (control.matches('a')) return !box.width || !box.height
    if (Math.min(box.width, box.height) < SMALLEST) return true
    if (control.matches('textarea, select[size]')) return box.height > innerHeight
    const words = new Range()
    words.selectNodeContents(control)
    return box.height - words.getBoundingClientRect().height > MOST_PADDING
  }

  function isClipped(control, box) {
    const cutsItsWords = control.matches('button, label') && control.scrollWidth > control.clientWidth + SLACK && control.clientWidth
    const holders = [...holdersOf(control)].map(holder => [holder, getComputedStyle(holder)])
    const hiders = holders.filter(([, style]) => ['hidden', 'clip'].includes(style.overflowX) && style.textOverflow !== 'ellipsis')
    const mayOverflow = holders.some(([, style]) => style.textOverflow === 'ellipsis' || (control.matches('a') && style.overflowX === 'auto'))
    // A script can scroll what a person cannot.
    const isHidden = hiders.some(([holder]) => holder.scrollTop || holder.scrollLeft || spills(box, holder.getBoundingClientRect()))
    return cutsItsWords || isHidden || (!mayOverflow && spillsSideways(box, screenBox()))
  }

  function faultOf(control) {
    control.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' })
    const box = control.getBoundingClientRect()
    if (isAbsurd(control, box)) return `is ${Math.round(box.width)} by ${Math.round(box.height)} px`
    if (isClipped(control, box)) return 'is clipped'
    const line = [...control.getClientRects()].find(rectangle => rectangle.width > SLACK) ?? box
    const onTop = document.elementFromPoint(line.left + Math.min(line.width / 2, 20), line.top + line.height / 2)
    if (!onTop) return 'is off the screen'
    return control.contains(onTop) || control.labels?.[0]?.contains(onTop) ? null : `is covered by ${nameOf(onTop)}`
  }

  /** The faults of an open panel, or of the page's body. */
  function faultsIn(holder) {
    const faults = []
    if (document.documentElement.scrollWidth > screenBox().width) faults.push('the page scrolls sideways')
    if (holder.matches(PANELS)) {
      const box = holder.getBoundingClientRect()
      const main = holder.querySelector('button.primary')
      if (spills(box, screenBox())) faults.push('it is partly off the screen')
      if (main && isSeen(main) && spills(main.getBoundingClientRect(), box)) faults.push(`${nameOf(main)} is out of sight`)
    }
    for (const control of [...holder.querySelectorAll(CONTROLS)].filter(isSeen)) {
      const fault = faultOf(control)
      if (fault) faults.push(`${nameOf(control)} ${fault}`)
    }
    return faults.map(fault => `${holder.id || holder.localName}: ${fault}`)
  }

  /** Open a panel whole, and give the function that closes it. */
  function open(panel) {
    if (panel.popover) {
      panel.showPopover()
      return () => panel.hidePopover()
    }
    if (panel.localName === 'dialog') {
      panel[panel.matches('.sheet') ? 'show' : 'showModal']()
      return () => panel.close()
    }
    for (const part of [panel, ...panel.querySelectorAll('[hidden]')]) part.hidden = false
    return () => (panel.hidden = true)
  }

  /** Of the page with its menus shut, with each of them open, and of each panel in turn. */
  function faultsEverywhere() {
    const shut = [...document.querySelectorAll('details:not([open])')]
    const panels = [...document.querySelectorAll(PANELS)]
    for (const panel of panels) open(panel)()
    const faults = faultsIn(document.body)
    for (const menu of shut) {
      menu.open = true
      faults.push(...faultsIn(menu))
    }
    for (const panel of panels) {
      const close = open(panel)
      faults.push(...faultsIn(panel))
      close()
    }
    for (const menu of shut) menu.open = false
    return { faults: [...new Set(faults)], opened: [...shut, ...panels].map(panel => panel.id || panel.localName) }
  }

  return { faultsIn, faultsEverywhere }
})()
