import { Trouble } from '../api.ts'

/** Models see no more than this, and a stored photo has to fit a row. */
const LONGEST_SIDE = 1280

/** Drawing it anew also leaves out where and when it was taken. */
export async function shrunk(file: File): Promise<string> {
  const image = await createImageBitmap(file).catch(() => {
    throw new Trouble({ code: 'photo_unreadable' })
  })
  const scale = Math.min(1, LONGEST_SIDE / Math.max(image.width, image.height))
  const [width, height] = [image.width, image.height].map((side) => Math.max(1, Math.round(side * scale))) as [
    number,
    number,
  ]
  const canvas = Object.assign(document.createElement('canvas'), { width, height })
  const context = canvas.getContext('2d')
  if (!context) throw new Trouble({ code: 'photo_unreadable' })
  context.fillStyle = 'white'
  context.fillRect(0, 0, width, height)
  context.drawImage(image, 0, 0, width, height)
  return canvas.toDataURL('image/jpeg', 0.85)
}
