// A page that lists threads: a book's notes, a person's replies, or a class's questions.

import { call } from '../web/site.js'
import { manageThreads, threads } from './threads.js'

async function refresh() {
  const html = await (await call(location.href)).text()
  threads.replaceChildren(...new DOMParser().parseFromString(html, 'text/html').getElementById('threads').childNodes)
}

manageThreads({ refresh })
