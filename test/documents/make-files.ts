// Has LibreOffice and Chromium write files/ again from sources/: `node test/documents/make-files.ts`. On Debian it needs
// chromium, libreoffice-writer, -calc and -impress, python3-uno, fonts-noto-cjk, fonts-dejavu-core and fonts-liberation.
import { execFileSync } from 'node:child_process'
import { copyFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, parse } from 'node:path'
import { launchBrowser } from '../support/browser.ts'
import { manual } from './sources/manual.ts'

const source = (name: string) => join(import.meta.dirname, 'sources', name)
const target = (name: string) => join(import.meta.dirname, 'files', name)

const browser = await launchBrowser()
const page = await browser.newPage({ viewport: { width: 800, height: 1100 } })
async function print(html: string, name: string, tagged = false) {
  await page.setContent(html)
  await page.pdf({ path: target(name), format: 'A4', tagged, margin: { top: 60, right: 60, bottom: 60, left: 60 } })
}
await print(manual, 'manual.pdf')
await print(readFileSync(source('letter-ja.html'), 'utf8'), 'letter-ja.pdf')
await print(readFileSync(source('letter.html'), 'utf8'), 'letter.pdf', true)
const photo = (await page.screenshot({ type: 'jpeg', quality: 15 })).toString('base64')
const picture = `<img width="600" src="data:image/jpeg;base64,${photo}">`
await print(picture, 'scan.pdf')
const pages = ['The first page has text.', picture, '&nbsp;', 'So has the last.']
await print(pages.map((each) => `<div style="break-before: page">${each}</div>`).join(''), 'part-scan.pdf')
await browser.close()

const scratch = mkdtempSync(join(tmpdir(), 'hearthgate-files-'))
const profile = `-env:UserInstallation=file://${scratch}/profile`
function convert(from: string, name: string, filter = '') {
  const ending = parse(name).ext.slice(1)
  execFileSync('soffice', [profile, '--headless', '--convert-to', ending + filter, '--outdir', scratch, source(from)])
  copyFileSync(join(scratch, `${parse(from).name}.${ending}`), target(name))
}
const pdfWith = (options: Record<string, string | boolean>) => {
  const typed = Object.entries(options).map(([name, value]) => [name, { type: typeof value, value: String(value) }])
  return `:writer_pdf_Export:${JSON.stringify(Object.fromEntries(typed))}`
}
convert('letter.fodt', 'letter.docx')
convert('notice-ja.fodt', 'notice-ja.docx')
convert('notice-ja.fodt', 'notice-ja.pdf', pdfWith({ UseTaggedPDF: true }))
convert('budget.fods', 'budget.xlsx')
convert('talk.fodp', 'talk.pptx')
convert('letter.fodt', 'locked.pdf', pdfWith({ EncryptFile: true, DocumentOpenPassword: 'secret' }))
execFileSync('/usr/bin/python3', [source('lock.py'), profile, source('letter.fodt'), target('locked.docx')])
rmSync(scratch, { recursive: true })
