// The steps of LTI that a browser must take for us.

const HANDOVER_MILLISECONDS = 1500

// A picker in a tab of its own cannot answer the LMS, which listens in its frame. So it hands its
// answer to the page that opened it, if that is ours.
function answerLms(form) {
  if (!opener || parent !== window) return form.submit()
  const unanswered = setTimeout(() => form.submit(), HANDOVER_MILLISECONDS)
  addEventListener('message', ({ origin, data }) => {
    if (origin !== location.origin || data !== 'taken') return
    clearTimeout(unanswered)
    close()
  })
  opener.postMessage({ action: form.action, token: form.elements.JWT.value }, location.origin)
}

function offerTab(form) {
  form.addEventListener('submit', () => {
    // Moodle's login works only once.
    form.hidden = true
    document.getElementById('opened').hidden = false
  })
  addEventListener('message', ({ origin, source, data }) => {
    if (origin !== location.origin || !data.token) return
    source.postMessage('taken', origin)
    const answer = Object.assign(document.createElement('form'), { method: 'post', action: data.action })
    answer.append(Object.assign(document.createElement('input'), { type: 'hidden', name: 'JWT', value: data.token }))
    document.body.appendChild(answer).submit()
  })
}

document.querySelectorAll('#return').forEach(answerLms)
document.querySelectorAll('#new-tab[target]').forEach(offerTab)
document.getElementById('finish')?.addEventListener('click', () => {
  (opener ?? parent).postMessage({ subject: 'org.imsglobal.lti.close' }, '*')
})
