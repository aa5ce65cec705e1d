// Small helps in the editor of questions, which works without them.

const form = document.querySelector('.editor')

form.addEventListener('change', ({ target }) => {
  const kind = form.elements.kind.value
  if (target.name === 'right' && target.checked && kind !== 'choices') {
    for (const box of form.elements.right) box.checked = box === target
  }
  const options = [...form.elements.option]
  if (target.name === 'kind' && kind === 'true-false' && options.every(option => !option.value)) {
    options[0].value = 'True'
    options[1].value = 'False'
  }
})
