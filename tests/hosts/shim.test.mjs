// The shim and the real worker, under a stand-in for the harness. test_dsh_shim.py sets the scene and runs this.
import assert from 'node:assert/strict'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { apply } from '../../dsh/index.js'

const { SCRATCH, FAKE_UV } = process.env
const LANTERNS = '2101.00001'
const STALLED = '2202.00002'

function load(t, row = {}, services = {}) {
  const root = realpathSync(mkdtempSync(join(SCRATCH, 'workspace-')))
  const plugin = { root, tools: {}, mode: 'workspace-write' }
  services.sandboxPolicy ??= { resolve: () => ({ mode: plugin.mode, workspaceRoot: root }) }
  const agent = { session: { id: 'one', header: { cwd: root } }, options: {} }
  plugin.call = (name, input, signal = new AbortController().signal) => plugin.tools[name].execute(input, { agent, signal })
  const ctx = {
    get: (name) => services[name],
    effect: (setUp) => t.after((plugin.unload = setUp())),
    provide: (name, service) => (plugin[name] = service),
    tools: { register: (tool) => (plugin.tools[tool.name] = tool) },
  }
  apply(ctx, { uv: FAKE_UV, ...row })
  return plugin
}

const lastStart = () => JSON.parse(readFileSync(join(SCRATCH, 'start.json'), 'utf8'))

test('Python gets its settings and no secrets, and is installed outside the package', async (t) => {
  const secrets = ['DEEPSEEK_API_KEY', 'DATABASE_URL', 'REFDESK_HTTP_TOKEN', 'UV_PUBLISH_PASSWORD']
  const needed = { NO_PROXY: '127.0.0.1', REFDESK_MAILTO: 'roe@example.org', REFDESK_OPENALEX_KEY: 'own' }
  Object.assign(process.env, needed, Object.fromEntries(secrets.map((name) => [name, 'hush'])), { DSH_HOME: SCRATCH })
  await load(t, { packages: ['/opt/roe-source'] }).call('arxiv_get', { id: LANTERNS })
  const { env, args } = lastStart()
  assert.ok(!Object.values(env).includes('hush'))
  assert.deepEqual({ ...env, ...needed }, env)
  assert.ok(env.UV_PROJECT_ENVIRONMENT.startsWith(join(SCRATCH, 'refdesk')))
  assert.ok(args.includes('--frozen') && args.includes('--with=/opt/roe-source'))
})

test('a picture goes to the store, and only for a model that takes images', async (t) => {
  const stored = []
  let inputModalities = ['text']
  const attachments = { saveImages: async (files) => files.map((file) => ({ attachmentId: stored.push(file) })) }
  const { call, tools, root } = load(t, {}, { attachments, llm: { resolveModelInfo: async () => ({ inputModalities }) } })
  const dot = 'R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw=='
  writeFileSync(join(root, 'a.gif'), Buffer.from(dot, 'base64'))
  writeFileSync(join(root, 'a.tex'), String.raw`\begin{figure}\includegraphics{a.gif}\caption{A dot}\end{figure}`)
  const shown = async () =>
    tools.literature_read.output.render({}, await call('literature_read', { query: 'a.tex', section: 'Figure 1' }))
  assert.match((await shown())[0].text, /No picture can be shown/)
  inputModalities = ['text', 'image']
  assert.deepEqual((await shown()).slice(1), [{ type: 'image', attachment: { attachmentId: 1 } }])
  assert.equal(stored[0].data.toString('latin1', 1, 4), 'PNG')
})

test('without uv, the error says how to get it', async (t) => {
  const { call } = load(t, { uv: join(SCRATCH, 'absent') })
  for (const _ of [1, 2]) await assert.rejects(call('arxiv_get', { id: LANTERNS }), /UNAVAILABLE: .*docs.astral.sh\/uv/)
})

test('a bad row is named', async (t) => {
  assert.throws(() => load(t, { tools: ['arxiv_gte'] }), /no tool arxiv_gte. Choose from/)
  await assert.rejects(load(t, { maxRedirect: 1 }).call('arxiv_get', { id: LANTERNS }), /Did you mean max_redirects/)
})

test('a stalled call holds up no other, can be cancelled, and fails clearly in a crash', async (t) => {
  const { call, unload } = load(t)
  const stop = new AbortController()
  const cancelled = call('literature_read', { query: STALLED }, stop.signal)
  const crashed = call('literature_read', { query: STALLED })
  assert.match((await call('literature_bibtex', { query: LANTERNS })).rendered, /@inproceedings/)
  stop.abort()
  await assert.rejects(cancelled, { name: 'AbortError' })

  process.kill(lastStart().pid, 'SIGKILL')
  await assert.rejects(crashed, /worker stopped \(SIGKILL\)/)
  assert.equal((await call('arxiv_get', { id: LANTERNS })).paper.id, '2101.00001v2')

  unload()
  await assert.rejects(call('arxiv_get', { id: LANTERNS }), /unloaded/)
  await assert.rejects(async () => {
    for (let tries = 0; tries < 200; tries++) await sleep(50, process.kill(lastStart().pid, 0))
  }, { code: 'ESRCH' })
})

test('full text waits when there is no jobs service, or no room for a job', async (t) => {
  const services = {}
  const { call } = load(t, {}, services)
  assert.equal((await call('literature_fulltext', { query: LANTERNS })).kind, 'fulltext')
  services.jobs = { start: () => assert.fail('background job limit reached') }
  assert.equal((await call('literature_fulltext', { query: LANTERNS })).kind, 'fulltext')
})

test('each call brings its own directory and mode', async (t) => {
  let cwd
  const plugin = load(t, {}, { workingDirectory: { ensure: async () => cwd } })
  const add = (addTo) => plugin.call('literature_bibtex', { query: LANTERNS, addTo })
  mkdirSync((cwd = join(plugin.root, 'chapter')))
  await add('here.bib')
  await add('../above.bib')
  assert.ok(existsSync(join(cwd, 'here.bib')) && existsSync(join(plugin.root, 'above.bib')))
  for (plugin.mode of ['read-only', 'a-future-mode', undefined]) await assert.rejects(add('no.bib'), /read-only/)

  cwd = SCRATCH
  plugin.mode = 'workspace-write'
  await assert.rejects(add('outside.bib'), /outside the workspace/)
  plugin.mode = 'danger-full-access'
  await add('outside.bib')
})

test('ctx.literature keeps its shapes and codes', async (t) => {
  const { literature } = load(t)
  const found = await literature.search({ query: 'lanterns for night', phrase: true, maxResults: 3 })
  assert.deepEqual([found.records.length, found.total, found.truncated], [1, 1, false])
  const { files, source } = await literature.fulltext(LANTERNS)
  assert.deepEqual([source, files[0].path, files[0].kind], ['arxiv-source', 'paper.md', 'markdown'])
  await assert.rejects(literature.bibtex('2101.99999'), { code: 'LITERATURE_NO_RESULT' })
  for (const method of Object.values(literature)) await assert.rejects(method(null), { code: 'LITERATURE_INVALID_REF' })
  await assert.rejects(literature.bibtex('\ud800'), { code: 'LITERATURE_INVALID_REF' })
})
