// The page that lays sections out for paper.

document.getElementById('print').addEventListener('click', async () => {
  const pictures = [...document.images]
  for (const picture of pictures) picture.loading = 'eager'
  await Promise.allSettled(pictures.map(picture => picture.decode()))
  print()
})
