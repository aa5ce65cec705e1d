// What this browser keeps. Where it refuses storage to the LMS's frame, it lasts as long as the page.

const unstored = new Map()

/** Safari, and so every browser on iOS, keeps a frame's storage in memory. Nothing else shows that. */
export const endsWithBrowser = window.top !== window && navigator.vendor.startsWith('Apple')

export function read(key) {
  if (unstored.has(key)) return unstored.get(key)
  try {
    return JSON.parse(localStorage.getItem(key))
  } catch {
    return null
  }
}

export function write(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value))
    unstored.delete(key)
  } catch {
    unstored.set(key, value)
  }
}

export function remove(key) {
  unstored.delete(key)
  try {
    localStorage.removeItem(key)
  } catch {
    // It was never stored.
  }
}

export function keysFrom(prefix) {
  let stored = []
  try {
    stored = Object.keys(localStorage)
  } catch {
    // Only the unstored remain.
  }
  return [...new Set([...stored, ...unstored.keys()])].filter(key => key.startsWith(prefix))
}

export const outlivesPage = key => !unstored.has(key)
