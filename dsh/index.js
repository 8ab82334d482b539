// The DeepSeek Harness plugin. It only carries calls to Python and answers back.
import { randomUUID } from 'node:crypto'
import { failure, fill, manifest } from './manifest.js'
import { createWorker } from './worker.js'

/** @import { Agent, Context, Exec, Hooks, Jobs, Row, Value } from './types.js' */

export const name = 'refdesk'
export const inject = ['tools']

const MOST_ANSWER_TOKENS = 4096 // reasoning counts too

/** @param {Context} ctx @param {Row | null} [row] */
export function apply(ctx, row) {
  const { tools, uv, packages, ...options } = row ?? {}
  const worker = createWorker(uv || 'uv', [packages ?? []].flat(), options)
  ctx.effect(() => () => worker.close())

  for (const tool of chosen(tools)) {
    ctx.tools.register({
      ...tool,
      output: { schema: {}, render },
      isConcurrencySafe: () => true,
      async execute(input, exec) {
        const { agent, signal } = exec
        const request = { tool: tool.name, input, place: await placeOf(ctx, exec), sees: await sees(ctx, exec, input) }
        /** @param {boolean} background @param {Hooks} hooks */
        const call = (background, hooks) =>
          worker.call({ ...request, background }, { ...hooks, ask: (prompt) => ask(ctx, agent, prompt, hooks.signal) })
        const jobs = ctx.get('jobs')
        const mustWait = !('run_in_background' in tool.parameters.properties) || !jobs || !agent
        if (!mustWait && String(input?.run_in_background ?? true) === 'true') {
          const label = String(input?.query || tool.name).slice(0, 200)
          const id = startJob(jobs, agent, tool.name.replaceAll('_', '-'), label, (hooks) => call(true, hooks))
          if (id) return { kind: 'background', jobId: id, rendered: fill(manifest.texts.jobStarted, { id }) }
        }
        return withAttachments(ctx, await call(false, { signal }))
      },
    })
  }

  /** @param {string} method @returns {(input: unknown, signal?: AbortSignal) => Promise<unknown>} */
  const forward = (method) => (input, signal) => worker.call({ method, input }, { signal })
  ctx.provide('literature', Object.fromEntries(manifest.methods.map((method) => [method, forward(method)])))
}

/** @param {unknown} _ @param {Value} value */
function render(_, { rendered, attachments = [] }) {
  return [{ type: 'text', text: rendered }, ...attachments.map((attachment) => ({ type: 'image', attachment }))]
}

/** Whether a picture would reach the model. Only a call that names a section can give one.
 * @param {Context} ctx @param {Exec} exec @param {Record<string, unknown>} [input] */
async function sees(ctx, { agent, signal }, input) {
  if (!input?.section || !agent || !ctx.get('attachments')?.saveImages) return false
  try {
    const { provider, model } = { ...agent.options, ...agent.session.requestHeader?.()?.config }
    const info = await ctx.get('llm')?.resolveModelInfo(provider, model, signal)
    return info?.inputModalities?.includes('image') ?? false
  } catch {
    return false
  }
}

/** The harness shows a picture only from its own store.
 * @param {Context} ctx @param {Value} value @returns {Promise<Value>} */
async function withAttachments(ctx, { images, ...value }) {
  if (!images) return value
  try {
    const files = images.map(({ data, mediaType }) => ({ data: Buffer.from(data, 'base64'), mediaType }))
    return { ...value, attachments: await ctx.get('attachments')?.saveImages(files) }
  } catch (error) {
    return { ...value, rendered: `${value.rendered}\n${fill(manifest.texts.picturesRefused, { cause: String(error) })}` }
  }
}

/** @param {Row['tools']} wanted */
function chosen(wanted) {
  if (wanted == null) return manifest.tools
  const names = String(wanted).split(/[\s,]+/).filter(Boolean)
  const known = manifest.tools.map((tool) => tool.name)
  const unknown = names.find((name) => !known.includes(name))
  if (unknown) throw failure('noSuchTool', { name: unknown, names: known.join(', ') })
  return manifest.tools.filter((tool) => names.includes(tool.name))
}

/** Where the conversation works, and what it may do there. Python enforces both.
 * @param {Context} ctx @param {Exec} exec */
async function placeOf(ctx, { agent, signal }) {
  const policy = ctx.get('sandboxPolicy')?.resolve({ session: agent?.session })
  const cwd = agent && ((await ctx.get('workingDirectory')?.ensure(agent, signal)) ?? agent.session.header.cwd)
  return { cwd: cwd ?? policy?.workspaceRoot, root: policy?.workspaceRoot, mode: policy?.mode }
}

/** Returns no id if the harness takes no more jobs; the caller then waits instead.
 * @param {Jobs} jobs @param {Agent} agent @param {string} kind @param {string} label
 * @param {(hooks: Hooks) => Promise<{ rendered: string }>} work */
function startJob(jobs, agent, kind, label, work) {
  const stop = new AbortController()
  const { signal } = stop
  // 0.2 has `events`, names the owner by its session, and reads `result` where 0.1 reads `output`.
  const owner = 'events' in jobs ? agent.session.id : agent
  const ended = (/** @type {string} */ status, /** @type {string} */ text) => ({ status, output: text, result: text })
  try {
    return jobs.start({
      kind, label, owner,
      run: (job) => ({
        cancel: () => stop.abort(),
        done: work({ signal, progress: (line) => job?.updateProgress?.(line) }).then(
          (value) => ended('completed', value.rendered),
          (error) => (signal.aborted ? { status: 'killed' } : { ...ended('failed', error.message), detail: error.code }),
        ),
      }),
    })
  } catch {
    stop.abort()
  }
}

/** A bare model call. A subagent would not do: on 0.2 it gets every tool, and the prompt quotes a stranger's page.
 * @param {Context} ctx @param {Agent | undefined} agent @param {string} text @param {AbortSignal} [signal] */
async function ask(ctx, agent, text, signal) {
  const { provider, model } = agent?.options ?? {}
  const messages = [{ id: randomUUID(), role: 'user', source: { kind: 'user' }, content: [{ type: 'text', text }] }]
  let answer = ''
  for await (const chunk of ctx.get('llm')?.stream({ provider, model, messages, maxTokens: MOST_ANSWER_TOKENS, signal }) ?? []) {
    if (chunk.type === 'text-delta') answer += chunk.text
  }
  return answer
}
