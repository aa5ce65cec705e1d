// A day of review ends by the reader's own clock. Without this it ends by UTC.

addEventListener('formdata', ({ target, formData }) => {
  if ('offset' in target.dataset) formData.set('offset', -new Date().getTimezoneOffset())
})
