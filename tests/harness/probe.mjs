// Another plugin, which uses ctx.literature and shows the model what it got.
export const inject = ['tools', 'literature']

export function apply(ctx) {
  ctx.tools.register({
    name: 'probe',
    description: 'Calls ctx.literature.',
    parameters: { type: 'object', properties: { method: { type: 'string' }, input: {} } },
    output: { schema: {}, render: (_, value) => [{ type: 'text', text: JSON.stringify(value) }] },
    execute: ({ method, input }, exec) => ctx.literature[method](input, exec.signal),
  })
}
