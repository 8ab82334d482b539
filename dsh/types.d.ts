// The little of the harness that the shim uses, on 0.1 and 0.2 alike.

export interface Manifest {
  tools: { name: string; description: string; parameters: { properties: Record<string, object> } }[]
  methods: string[]
  errors: Record<'noUv' | 'stopped' | 'closed' | 'noSuchTool', { code: string; message: string }>
  texts: Record<'starting' | 'picturesRefused' | 'jobStarted', string>
}

export interface Row {
  tools?: string | string[]
  uv?: string
  packages?: string | string[]
  [setting: string]: unknown
}

export interface Hooks {
  signal?: AbortSignal
  progress?(line: string): void
  ask?(prompt: string): Promise<string>
}

export interface Agent {
  session: { id: string; header: { cwd?: string }; requestHeader?(): { config?: Agent['options'] } | undefined }
  options: { provider?: string; model?: string }
}

export interface Exec {
  agent?: Agent
  signal: AbortSignal
}

export interface Value {
  rendered: string
  images?: { data: string; mediaType: string }[]
  attachments?: object[]
}

export interface Jobs {
  start(spec: {
    kind: string
    label: string
    owner: Agent | string
    run(job?: { updateProgress?(line: string): void }): { cancel(): void; done: Promise<object> }
  }): string
}

interface Services {
  attachments: { saveImages(files: { data: Uint8Array; mediaType: string }[]): Promise<object[]> }
  jobs: Jobs
  llm: {
    stream(request: object): AsyncIterable<{ type: string; text?: string }>
    resolveModelInfo(provider?: string, model?: string, signal?: AbortSignal): Promise<{ inputModalities?: string[] }>
  }
  sandboxPolicy: { resolve(request: { session?: Agent['session'] }): { mode: string; workspaceRoot: string } }
  workingDirectory: { ensure(agent: Agent, signal: AbortSignal): Promise<string> }
}

export interface Context {
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  effect(setUp: () => () => unknown): void
  provide(name: string, service: object): void
  tools: {
    register(tool: {
      name: string
      description: string
      parameters: object
      output: { schema: object; render(args: unknown, value: Value): object[] }
      isConcurrencySafe(): boolean
      execute(args: Record<string, unknown> | undefined, exec: Exec): Promise<unknown>
    }): () => void
  }
}
