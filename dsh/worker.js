// Starts Python on first use and talks to it. The protocol is in src/refdesk/hosts/dsh/worker.py.
import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { failure, manifest } from './manifest.js'

/** @typedef {import('./types.js').Hooks} Hooks */
/** @typedef {Hooks & { resolve(value: any): void, reject(error: unknown): void }} Call */

const PACKAGE = fileURLToPath(new URL('..', import.meta.url))
// Only what uv, Python and refdesk need is passed on: no pattern can recognise every secret.
const NEEDED = [
  /^(REFDESK|UV|XDG|LC|PYENV|ASDF|MISE)_|^(HTTPS?|ALL|NO)_PROXY$|^SSL_CERT_(FILE|DIR)$|_CA_BUNDLE$/i,
  /^(PATH|HOME|USER|LOGNAME|LANG|TZ|TMPDIR|TMP|TEMP|LD_LIBRARY_PATH)$/i,
  /^(SYSTEMROOT|SYSTEMDRIVE|WINDIR|PATHEXT|USERNAME|USERPROFILE|(LOCAL)?APPDATA|PROGRAMDATA)$/i,
]
const SECRET = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i
const OWN_KEY = /^REFDESK_(OPENALEX|SEMANTIC_SCHOLAR)_KEY$/i
const LAST_WORDS_MS = 100

function environment() {
  const kept = Object.entries(process.env).filter(
    ([name]) => OWN_KEY.test(name) || (NEEDED.some((p) => p.test(name)) && !SECRET.test(name)),
  )
  // One environment for each installed copy, as two profiles may hold different versions.
  const copy = createHash('sha256').update(PACKAGE).digest('hex').slice(0, 12)
  const home = resolve(process.env.DSH_HOME || join(homedir(), '.dsh'))
  return { ...Object.fromEntries(kept), UV_PROJECT_ENVIRONMENT: join(home, 'refdesk', copy) }
}

/** @param {string} uv @param {string[]} packages @param {object} options @param {() => void} onEnd */
function start(uv, packages, options, onEnd) {
  const flags = ['--frozen', '--no-dev', '--no-env-file']
  const project = [...flags, '--project', PACKAGE, ...packages.map((name) => `--with=${name}`)]
  // Not in the workspace, whose files could otherwise choose the programs that run.
  const child = spawn(uv, ['run', ...project, 'python', '-P', '-m', 'refdesk.hosts.dsh.worker'], {
    cwd: homedir(), env: environment(), windowsHide: true,
  })
  /** @type {Map<number, Call>} */
  const calls = new Map()
  let output = ''
  const send = (/** @type {object} */ message) => void child.stdin.write(JSON.stringify(message) + '\n')
  const failAll = (/** @type {Error} */ error) => calls.forEach((call) => call.reject(error))

  child.stdin.on('error', () => {}) // the exit is reported below
  child.stderr.setEncoding('utf8').on('data', (text) => (output = (output + text).slice(-1500)))
  child.on('error', (error) => {
    onEnd()
    failAll(failure('noUv', { cause: error.message }))
  })
  child.on('exit', (status, signal) => {
    onEnd()
    setTimeout(() => failAll(failure('stopped', { cause: signal ?? `exit ${status}`, output })), LAST_WORDS_MS)
  })
  createInterface({ input: child.stdout }).on('line', async (line) => {
    let message
    try {
      message = JSON.parse(line)
    } catch {
      return // a wrapper around uv may print before Python has the stream
    }
    const call = calls.get(message?.id)
    if (message?.question) {
      send({ question: message.question, answer: (await call?.ask?.(message.prompt).catch(() => '')) ?? '' })
    } else if (message?.progress !== undefined) call?.progress?.(message.progress)
    else if (message?.error) call?.reject(Object.assign(new Error(), message.error))
    else call?.resolve(message.value)
  })
  send({ options })
  return { calls, send, stop: () => void child.stdin.end() }
}

/** @param {string} uv @param {string[]} packages @param {object} options */
export function createWorker(uv, packages, options) {
  /** @type {ReturnType<typeof start> | undefined} */
  let running
  let closed = false
  let lastId = 0
  return {
    /** @param {object} request @param {Hooks} hooks @returns {Promise<any>} */
    async call(request, hooks) {
      hooks.signal?.throwIfAborted()
      if (closed) throw failure('closed')
      if (!running) hooks.progress?.(manifest.texts.starting)
      const { calls, send } = (running ??= start(uv, packages, options, () => (running = undefined)))
      const id = ++lastId
      const cancel = () => {
        send({ id, cancel: true })
        calls.get(id)?.reject(hooks.signal?.reason)
      }
      hooks.signal?.addEventListener('abort', cancel)
      try {
        return await new Promise((resolve, reject) => {
          calls.set(id, { ...hooks, resolve, reject })
          send({ id, ...request })
        })
      } finally {
        calls.delete(id)
        hooks.signal?.removeEventListener('abort', cancel)
      }
    },
    close() {
      closed = true
      running?.stop()
    },
  }
}
