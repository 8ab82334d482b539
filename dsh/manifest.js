// Tools and wording come from Python: see src/refdesk/hosts/dsh/manifest.py.
import { readFileSync } from 'node:fs'

/** @type {import('./types.js').Manifest} */
export const manifest = JSON.parse(readFileSync(new URL('manifest.json', import.meta.url), 'utf8'))

/** @param {string} template @param {Record<string, string>} values */
export const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]).trim()

/** A model sees only an error's message, so the code is in it too.
 * @param {keyof typeof manifest.errors} name @param {Record<string, string>} values */
export function failure(name, values = {}) {
  const { code, message } = manifest.errors[name]
  return Object.assign(new Error(`${code}: ${fill(message, values)}`), { code })
}
