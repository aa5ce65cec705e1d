// Progress of uploads and analyses.

import { call, WOULD_LOWER_GRADES } from '../web/site.js'

const POLL_MILLISECONDS = 1000

function upload(form) {
  const [bar, status, button] = ['progress', '[role=status]', 'button'].map(part => form.querySelector(part))
  const say = (text, failed = false) => {
    status.textContent = text
    status.classList.toggle('problem', failed)
    bar.hidden = failed
    button.disabled = !failed
  }
  // fetch() cannot report how much of a body has gone.
  const request = new XMLHttpRequest()
  request.open('POST', form.action)
  request.responseType = 'json'
  request.setRequestHeader('Accept', 'application/json')
  request.upload.onprogress = ({ loaded, total }) => { bar.value = loaded / total }
  request.upload.onload = () => {
    bar.removeAttribute('value')
    say('Reading the book…')
  }
  request.onerror = () => say('The upload was cut off. Check your connection and the size of the file, then try again.', true)
  request.onload = () => {
    if (request.status === 200) location.replace(request.response.next)
    else if (request.status === WOULD_LOWER_GRADES) form.submit()
    else say(request.response?.error ?? `The server answered ${request.status}. The file may be larger than its proxy allows.`, true)
  }
  say('Uploading…')
  request.send(new FormData(form))
}

async function follow(panel) {
  const state = await call(panel.dataset.progress).then(reply => reply.json(), error => error)
  if (state.status >= 400 && state.status < 500) return
  if (state.analysis === 'done') {
    document.getElementById('once-analysed')?.removeAttribute('hidden')
    return panel.replaceChildren('Analysed: its badges and paths are ready.')
  }
  if (state.analysis === 'failed') return panel.replaceChildren(`The analysis failed. ${state.step}`)
  if (state.step) {
    panel.querySelector('progress').value = state.progress
    panel.querySelector('[data-step]').textContent = state.step
  }
  setTimeout(follow, POLL_MILLISECONDS, panel)
}

for (const form of document.querySelectorAll('[data-upload]')) {
  form.addEventListener('submit', event => {
    event.preventDefault()
    upload(form)
  })
}
document.querySelectorAll('[data-progress]').forEach(follow)
