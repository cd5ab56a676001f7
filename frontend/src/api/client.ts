import createClient from "openapi-fetch";
import { ApiError } from "./error";
import { host } from "./host";
import type * as T from "./types";

// A Request needs an absolute address. In the window only its path and query are used.
const baseUrl = window.go ? "http://belay.invalid" : location.origin;
const { GET, POST, PATCH, DELETE } = createClient<T.paths>({ baseUrl, fetch: host.fetch });

async function reply<Data>(call: Promise<{ data?: Data; error?: T.Problem; response: Response }>): Promise<Data> {
  const { data, error, response } = await call.catch((cause: unknown) => {
    throw new Error("Belay is not answering. Check that it is still running, then try again.", { cause });
  });
  if (data !== undefined) return data;
  throw new ApiError(error?.error ?? { code: "internal", message: `Belay answered with status ${response.status}.` });
}

const at = (id: string) => ({ params: { path: { id } } });
const named = (name: string) => ({ params: { path: { name } } });

/** The backend's operations. Each resolves to its reply, or throws an error that the user can read. */
export const api = {
  listSessions: () => reply(GET("/api/v1/sessions")),
  startSession: (body: T.Message) => reply(POST("/api/v1/sessions", { body })),
  getSession: (id: string) => reply(GET("/api/v1/sessions/{id}", at(id))),
  searchSessions: (q: string, signal: AbortSignal) =>
    reply(GET("/api/v1/search", { params: { query: { q } }, signal })),
  renameSession: (id: string, title: string) => reply(PATCH("/api/v1/sessions/{id}", { ...at(id), body: { title } })),
  changeFolders: (id: string, body: { add?: string[]; remove?: string[] }) =>
    reply(POST("/api/v1/sessions/{id}/folders", { ...at(id), body })),
  archiveSession: (id: string) => reply(POST("/api/v1/sessions/{id}/archive", at(id))),
  unarchiveSession: (id: string) => reply(POST("/api/v1/sessions/{id}/unarchive", at(id))),
  exportSession: (id: string) => reply(GET("/api/v1/sessions/{id}/export", { ...at(id), parseAs: "text" })),
  deleteSession: (id: string) => reply(DELETE("/api/v1/sessions/{id}", at(id))),
  getActivity: (id: string, query: { after?: number; before?: number }) =>
    reply(GET("/api/v1/sessions/{id}/activity", { params: { path: { id }, query } })),
  sendMessage: (id: string, body: T.Message) => reply(POST("/api/v1/sessions/{id}/messages", { ...at(id), body })),
  editQueued: (id: string, message: number, body: T.QueueEdit) =>
    reply(PATCH("/api/v1/sessions/{id}/queue/{message}", { params: { path: { id, message } }, body })),
  cancelQueued: (id: string, message: number) =>
    reply(DELETE("/api/v1/sessions/{id}/queue/{message}", { params: { path: { id, message } } })),
  findFiles: (id: string, q: string) =>
    reply(GET("/api/v1/sessions/{id}/files", { params: { path: { id }, query: { q } } })),
  listSkills: (id: string) => reply(GET("/api/v1/sessions/{id}/skills", at(id))),
  getImage: (hash: string) => reply(GET("/api/v1/images/{hash}", { params: { path: { hash } } })),
  suggest: (id: string) => reply(POST("/api/v1/sessions/{id}/suggestion", at(id))),
  unsuggest: (id: string) => reply(DELETE("/api/v1/sessions/{id}/suggestion", at(id))),
  continueSession: (id: string, body: T.Work) => reply(POST("/api/v1/sessions/{id}/continue", { ...at(id), body })),
  stopSession: (id: string) => reply(POST("/api/v1/sessions/{id}/stop", at(id))),
  compactSession: (id: string) => reply(POST("/api/v1/sessions/{id}/compact", at(id))),
  getReceipts: (id: string) => reply(GET("/api/v1/sessions/{id}/receipts", at(id))),
  getDigest: (id: string, since?: string) =>
    reply(GET("/api/v1/sessions/{id}/digest", { params: { path: { id }, query: { since } } })),

  startGoal: (body: T.NewGoal) => reply(POST("/api/v1/goals", { body })),
  setGoal: (id: string, body: T.NewGoal) => reply(POST("/api/v1/sessions/{id}/goal", { ...at(id), body })),
  adoptPlan: (id: string, body: T.AdoptPlanInput) =>
    reply(POST("/api/v1/sessions/{id}/goal/plan", { ...at(id), body })),
  editGoal: (id: string, body: T.GoalEdit) => reply(PATCH("/api/v1/sessions/{id}/goal", { ...at(id), body })),
  pauseGoal: (id: string) => reply(POST("/api/v1/sessions/{id}/goal/pause", { ...at(id), body: {} })),
  resumeGoal: (id: string, body: T.Resumption) => reply(POST("/api/v1/sessions/{id}/goal/resume", { ...at(id), body })),
  clearGoal: (id: string, body: T.IfRevision) => reply(POST("/api/v1/sessions/{id}/goal/clear", { ...at(id), body })),
  acceptGoal: (id: string, body: T.IfRevision) => reply(POST("/api/v1/sessions/{id}/goal/accept", { ...at(id), body })),
  verifyGoal: (id: string, body: T.Verification) =>
    reply(POST("/api/v1/sessions/{id}/goal/verify", { ...at(id), body })),
  keepTests: (id: string, body: T.Verification) =>
    reply(POST("/api/v1/sessions/{id}/goal/keep-tests", { ...at(id), body })),
  prove: (body: T.NewProof) => reply(POST("/api/v1/proofs", { body })),
  getReport: (id: string) => reply(GET("/api/v1/sessions/{id}/goal/report", at(id))),
  classifyGoal: (objective: string) => reply(POST("/api/v1/goals/classify", { body: { objective } })),
  importGoal: (body: T.SidecarImport) => reply(POST("/api/v1/goals/import", { body })),
  startDemo: () => reply(POST("/api/v1/demo")),

  answerQuestion: (id: string, body: T.Response) => reply(POST("/api/v1/questions/{id}/answer", { ...at(id), body })),
  offerRules: (body: T.RulesQuery) => reply(POST("/api/v1/folder/rules", { body })),
  inspectFolder: (path: string) => reply(GET("/api/v1/folder", { params: { query: { path } } })),
  inspectProject: (path: string, signal: AbortSignal) =>
    reply(GET("/api/v1/folder", { params: { query: { path, instructions: true } }, signal })),

  getContext: (id: string) => reply(GET("/api/v1/sessions/{id}/context", at(id))),
  getLastRequest: (id: string) => reply(GET("/api/v1/sessions/{id}/request", at(id))),
  getInstructions: (query: { session: string; revision?: number; target?: string }) =>
    reply(GET("/api/v1/instructions", { params: { query } })),
  refreshInstructions: (id: string, body: T.Fingerprints) =>
    reply(POST("/api/v1/sessions/{id}/instructions/refresh", { ...at(id), body })),
  keepInstructions: (id: string, body: T.Fingerprints) =>
    reply(POST("/api/v1/sessions/{id}/instructions/keep", { ...at(id), body })),
  ignoreInstructions: (body: T.IgnoredFile) => reply(POST("/api/v1/instructions/ignore", { body })),

  listMemories: (workspace?: string) => reply(GET("/api/v1/memories", { params: { query: { workspace } } })),
  createMemory: (body: T.NewMemory) => reply(POST("/api/v1/memories", { body })),
  editMemory: (id: string, body: T.MemoryEdit) => reply(PATCH("/api/v1/memories/{id}", { ...at(id), body })),
  deleteMemory: (id: string, version: number) =>
    reply(DELETE("/api/v1/memories/{id}", { params: { path: { id }, query: { version } } })),
  importMemories: (body: T.MemoryImport) => reply(POST("/api/v1/memories/import", { body })),

  getTree: (id: string) => reply(GET("/api/v1/sessions/{id}/tree", at(id))),
  saveCheckpoint: (id: string, body: T.NewCheckpoint) =>
    reply(POST("/api/v1/sessions/{id}/checkpoints", { ...at(id), body })),
  compare: (from: string, to: string) => reply(GET("/api/v1/comparison", { params: { query: { from, to } } })),
  fork: (id: string, body: T.CheckpointRequest) => reply(POST("/api/v1/checkpoints/{id}/fork", { ...at(id), body })),
  resume: (id: string, body: T.CheckpointRequest) =>
    reply(POST("/api/v1/checkpoints/{id}/resume", { ...at(id), body })),
  restore: (id: string, body: T.RestoreOrder) => reply(POST("/api/v1/checkpoints/{id}/restore", { ...at(id), body })),

  getChanges: (id: string, query: T.Span) =>
    reply(GET("/api/v1/sessions/{id}/changes", { params: { path: { id }, query } })),
  getFileDiff: (query: T.FileSpan) => reply(GET("/api/v1/diff", { params: { query } })),
  revert: (id: string, body: T.Reversion) => reply(POST("/api/v1/sessions/{id}/revert", { ...at(id), body })),
  applyWorktree: (id: string, body: T.ApplyOrder) =>
    reply(POST("/api/v1/sessions/{id}/worktree/apply", { ...at(id), body })),
  previewWorktreeRemoval: (id: string) => reply(GET("/api/v1/sessions/{id}/worktree/removal", at(id))),
  removeWorktree: (id: string, query: { force: boolean; expected: string }) =>
    reply(DELETE("/api/v1/sessions/{id}/worktree", { params: { path: { id }, query } })),
  listWorktrees: () => reply(GET("/api/v1/worktrees")),
  openInEditor: (id: string, path?: string) => reply(POST("/api/v1/sessions/{id}/open", { ...at(id), body: { path } })),
  getStorage: () => reply(GET("/api/v1/storage")),
  cleanStorage: () => reply(POST("/api/v1/storage/clean")),

  previewShip: (id: string, branch?: string) =>
    reply(GET("/api/v1/sessions/{id}/ship", { params: { path: { id }, query: { branch } } })),
  ship: (id: string, body: T.ShipOrder) => reply(POST("/api/v1/sessions/{id}/ship", { ...at(id), body })),
  resolveConflict: (id: string, body: T.Resolution) =>
    reply(POST("/api/v1/sessions/{id}/resolve", { ...at(id), body })),

  listBacklogs: () => reply(GET("/api/v1/backlogs")),
  getBacklog: (workspace: string) => reply(GET("/api/v1/backlog", { params: { query: { workspace } } })),
  addToBacklog: (body: T.NewItems) => reply(POST("/api/v1/backlog/items", { body })),
  editBacklogItem: (id: string, body: T.ItemEdit) => reply(PATCH("/api/v1/backlog/items/{id}", { ...at(id), body })),
  sendBack: (id: string, note: string) =>
    reply(POST("/api/v1/backlog/items/{id}/send-back", { ...at(id), body: { note } })),
  removeBacklogItem: (id: string, discard: boolean) =>
    reply(DELETE("/api/v1/backlog/items/{id}", { params: { path: { id }, query: { discard } } })),
  tidyBacklog: (workspace: string) => reply(POST("/api/v1/backlog/tidy", { body: { workspace } })),
  runBacklog: (body: T.RunOrder) => reply(POST("/api/v1/backlog/run", { body })),
  stopBacklog: (workspace: string) => reply(POST("/api/v1/backlog/stop", { body: { workspace } })),

  startAttempts: (body: T.NewAttempts) => reply(POST("/api/v1/attempts", { body })),
  getAttempts: (id: string) => reply(GET("/api/v1/sessions/{id}/attempts", at(id))),
  compareAttempts: (id: string, body: T.CompareOrder) =>
    reply(POST("/api/v1/sessions/{id}/attempts/compare", { ...at(id), body })),
  takeAttempt: (id: string) => reply(POST("/api/v1/sessions/{id}/attempts/take", at(id))),

  reviewSession: (id: string, body: T.NewReview) => reply(POST("/api/v1/sessions/{id}/review", { ...at(id), body })),
  getReview: (id: string) => reply(GET("/api/v1/sessions/{id}/review", at(id))),
  fixFindings: (id: string, body: T.FixInput) => reply(POST("/api/v1/sessions/{id}/review/fix", { ...at(id), body })),

  listSchedules: () => reply(GET("/api/v1/schedules")),
  addSchedule: (body: T.NewSchedule) => reply(POST("/api/v1/schedules", { body })),
  previewSchedule: (body: T.ScheduleTiming) => reply(POST("/api/v1/schedules/preview", { body })),
  runSchedule: (id: string) => reply(POST("/api/v1/schedules/{id}/run", at(id))),
  pauseSchedule: (id: string) => reply(POST("/api/v1/schedules/{id}/pause", at(id))),
  resumeSchedule: (id: string) => reply(POST("/api/v1/schedules/{id}/resume", at(id))),
  removeSchedule: (id: string) => reply(DELETE("/api/v1/schedules/{id}", at(id))),

  getSettings: () => reply(GET("/api/v1/settings")),
  setDefaults: (body: T.Defaults) => reply(PATCH("/api/v1/settings", { body })),
  runDoctor: () => reply(POST("/api/v1/doctor")),
  setRule: (body: T.RuleChange) => reply(POST("/api/v1/permissions/rules", { body })),
  setSandbox: (body: T.SandboxChange) => reply(POST("/api/v1/permissions/sandbox", { body })),

  listExtensions: (workspace?: string) => reply(GET("/api/v1/extensions", { params: { query: { workspace } } })),
  setTrust: (body: T.TrustChange) => reply(POST("/api/v1/extensions/trust", { body })),
  beginSignIn: (body: T.ServerQuery) => reply(POST("/api/v1/extensions/sign-in", { body })),
  awaitSignIn: (body: T.ServerQuery) => reply(POST("/api/v1/extensions/sign-in/wait", { body })),
  signOut: (body: T.ServerQuery) => reply(POST("/api/v1/extensions/sign-out", { body })),
  choosePersonal: (body: T.PersonalChoice) => reply(POST("/api/v1/extensions/personal", { body })),
  startServers: (body: T.ExtensionsQuery) => reply(POST("/api/v1/extensions/servers", { body })),

  addProvider: (body: T.NewProvider) => reply(POST("/api/v1/providers", { body })),
  listModels: (body: T.Connection) => reply(POST("/api/v1/providers/models", { body })),
  removeProvider: (name: string) => reply(DELETE("/api/v1/providers/{name}", named(name))),
  setAccounts: (name: string, body: T.AccountOrder) =>
    reply(POST("/api/v1/providers/{name}/accounts", { ...named(name), body })),
  setModel: (body: T.ModelSettings) => reply(POST("/api/v1/models", { body })),
  listAgents: () => reply(GET("/api/v1/agents")),
  getHealth: (model?: string) => reply(GET("/api/v1/models/health", { params: { query: { model } } })),
  refreshCatalogue: () => reply(POST("/api/v1/models/refresh", { body: {} })),
  retryModels: () => reply(POST("/api/v1/models/retry")),
  setPool: (body: T.NamedPool) => reply(POST("/api/v1/pools", { body })),
  removePool: (name: string) => reply(DELETE("/api/v1/pools/{name}", named(name))),
  setRouter: (body: T.Router) => reply(POST("/api/v1/router", { body })),
};
