// Reading aloud with the browser's speech, a sentence at a time.

import { announce } from '../web/site.js'
import { spoken } from './spoken.js'
import { read, write } from './storage.js'
import { focusAt, keepInView, offsetInView, rangeOf, sentences, tint } from './text.js'

const VOICES_MILLISECONDS = 1000

const player = document.getElementById('player')
const pauseButton = player.querySelector('[name=pause]')
const speed = player.querySelector('select')

let all = []
let at = 0
let utterance = null // the one being spoken; null while paused
let remoteAllowed = false

/** The device's own voices come first: the others send the text to a company's server. */
function voiceFor(language) {
  const base = tag => tag.toLowerCase().split(/[-_]/)[0]
  const fitting = speechSynthesis.getVoices().filter(voice => base(voice.lang) === base(language))
  const merit = voice => 4 * voice.localService + 2 * voice.default + (voice.lang === navigator.language)
  return fitting.sort((left, right) => merit(right) - merit(left))[0] ?? null
}

/** Without a voice of our choosing, the browser would pick one, and that may be remote. */
function mayUse(voice) {
  if (voice?.localService || remoteAllowed) return true
  remoteAllowed = confirm('This device has no voice of its own for this text. Your browser may use an online one, which sends the text to the company that provides it. Read aloud anyway?')
  return remoteAllowed
}

/** Some browsers list their voices only a moment after they are first asked. */
const voicesListed = () => new Promise(resolve => {
  if (speechSynthesis.getVoices().length) return resolve()
  speechSynthesis.addEventListener('voiceschanged', resolve, { once: true })
  setTimeout(resolve, VOICES_MILLISECONDS)
})

// Pausing stops and later repeats the sentence, since Android cannot resume one.
function pause() {
  utterance = null
  speechSynthesis.cancel()
  pauseButton.textContent = 'Play'
}

function stop() {
  pause()
  tint('spoken', [])
  if (player.contains(document.activeElement)) focusAt(rangeOf(all[at]))
  player.hidden = true
}

function say(index) {
  if (utterance) pause()
  if (index >= all.length) {
    stop()
    return announce('That is the end of this section.')
  }
  at = Math.max(0, index)
  const range = rangeOf(all[at])
  tint('spoken', [range])
  keepInView(range)
  const lang = range.startContainer.parentElement.closest('[lang]').lang
  const voice = voiceFor(lang)
  if (!mayUse(voice)) return stop()
  const current = Object.assign(new SpeechSynthesisUtterance(spoken(range)), { lang, voice, rate: Number(speed.value) })
  current.onend = () => {
    if (utterance !== current) return
    utterance = null
    say(at + 1)
  }
  current.onerror = ({ error }) => {
    if (utterance !== current) return
    if (['interrupted', 'canceled', 'not-allowed'].includes(error)) return pause()
    stop()
    announce('This browser has no voice for the text. Add one in your device’s speech settings, or try another browser.')
  }
  utterance = current
  pauseButton.textContent = 'Pause'
  speechSynthesis.speak(current)
}

/** Begin at the first line in view. */
export async function listen() {
  all = sentences()
  if (!all.length) return announce('This page has no text to read aloud.')
  const top = offsetInView()
  await voicesListed()
  player.hidden = false
  pauseButton.focus()
  say(all.findIndex(sentence => sentence.end > top))
}

const actions = { back: () => say(at - 1), on: () => say(at + 1), pause: () => (utterance ? pause() : say(at)), stop }
player.addEventListener('click', ({ target }) => actions[target.name]?.())
player.addEventListener('keydown', ({ key }) => key === 'Escape' && stop())
speed.value = read('speed') ?? '1'
speed.addEventListener('change', () => {
  write('speed', speed.value)
  if (utterance) say(at)
})
addEventListener('pagehide', pause)
