// The server's JSON, and the only place that fetches.

/**
 * @typedef {{ name: string, title: string, description: string, inputSchema: object }} Tool
 * @typedef {{ line: number, kind: string, detail: string }} Finding
 * @typedef {{ name: string, scope: string, path: string, title_html: string }} NamedPage
 * @typedef {NamedPage & {
 *   title: string, status?: string, retired?: boolean, superseded_by?: string,
 *   findings?: Finding[], more_findings?: number, error?: string,
 * }} Summary
 * @typedef {{ scope: string, pages: Summary[], error: string | null }} Wiki
 * @typedef {Summary & { front_matter: string, html: string, text: string, linked_from: NamedPage[] }} Page
 *
 * @typedef {Summary & { truncated: boolean, linked_from: string | null }} FoundPage
 * @typedef {{ name: string, path: string, line: number }} Call
 * @typedef {{
 *   name: string, kind: string, line: number, container: string | null,
 *   callers: Call[], callees: Call[], more_callers: boolean, mentions: Call[] | null,
 * }} CodeSymbol
 * @typedef {{ line: number, text: string }} Excerpt
 * @typedef {{ path: string, symbols: CodeSymbol[], excerpts: Excerpt[], reason?: string }} FoundFile
 * @typedef {{ path: string, line: number, text: string, kind: string, symbol: string | null }} Use
 * @typedef {Call & { depth: number, sure: boolean }} FlowStep
 * @typedef {{
 *   folder: string, about: string | null,
 *   parts: { path: string, files: number, depth: number, about: string | null }[],
 *   entry_points: { path: string, about: string | null }[],
 *   symbols: (Call & { files: number })[], commands: { command: string, path: string }[],
 * }} ProjectMap
 * @typedef {{
 *   files: FoundFile[], uses?: Use[], flow?: FlowStep[], map?: ProjectMap,
 *   total?: number, next_offset?: number | null,
 * }} Code
 * @typedef {{ memory: { pages: FoundPage[] }, code: Code, notes: string[] }} Findings
 * @typedef {{
 *   result: { content: { text: string }[], structuredContent: Findings }, titles: string[], html: string[],
 * }} Answer
 *
 * @typedef {{ path: string, state: string }} FaultyFile
 * @typedef {{
 *   mode: string, state: string, skipped: boolean, paths: string[], faults: FaultyFile[],
 *   source: string | null, note: string | null,
 * }} Surface
 * @typedef {{
 *   kind: string, name: string, package: string, mode: string, state: string, paths: string[],
 *   note: string | null, left_out: boolean, enabled: boolean, faults: FaultyFile[],
 * }} Part
 * @typedef {{
 *   name: string, location: string, folder: string | null,
 *   git: string | null, ref: string | null, commit: string | null, notes: string[],
 * }} Package
 * @typedef {{
 *   id: string, name: string, location: string, folder: string | null, detected: boolean, state: string,
 *   surfaces: Partial<Record<string, Surface>>, parts: Part[],
 *   next_steps: string[], error: string | null,
 * }} Target
 *
 * @typedef {{ guard: boolean, own_rule: boolean }} Hold
 * @typedef {{ level: string, rule: string, from: string, hosts: Record<string, Hold> }} Rule
 * @typedef {{ key: string, patterns: string[], from: string }} Limit
 * @typedef {{ rules: Rule[], limits: Limit[], warnings: string[] }} Policy
 *
 * @typedef {{ check: string, level: string, path: string, line: number, detail: string, fix: string }} AuditFinding
 * @typedef {{ id: string, in_use: boolean, context_tokens: number, largest: { name: string, tokens: number }[] }} Cost
 * @typedef {{ hosts: Cost[], findings: AuditFinding[], accepted: AuditFinding[] }} Audit
 */

const token = new URLSearchParams(location.search).get("token");

/** A search gives up after ten seconds, so a server that takes longer is not working on it. */
const PATIENCE_SECONDS = 15;
const STOPPED = "lwc does not answer. Run `lwc serve --web` again, and open the address that it prints.";
const SILENT =
  `lwc has not answered in ${PATIENCE_SECONDS} seconds. ` +
  "If it is suspended, resume it with `fg`; then try again.";

/** The server gave no answer, so nothing is known of the data. */
export class Unanswered extends Error {}

/**
 * @template Data
 * @param {string} name
 * @param {AbortSignal | undefined} wanted
 * @param {object} [input]
 * @returns {Promise<Data>}
 */
async function ask(name, wanted, input) {
  const headers = { Authorization: `Bearer ${token}` };
  const post = input && { method: "POST", body: JSON.stringify(input) };
  const patience = AbortSignal.timeout(PATIENCE_SECONDS * 1000);
  const signal = AbortSignal.any(wanted ? [wanted, patience] : [patience]);
  /** @type {(cause: unknown) => never} */
  const explain = (cause) => {
    wanted?.throwIfAborted();
    throw new Unanswered(patience.aborted ? SILENT : STOPPED, { cause });
  };
  const response = await fetch(`/api/${name}`, { headers, signal, ...post }).catch(explain);
  const text = await response.text().catch(explain);
  if (!response.ok) throw new Error(text.trim() || response.statusText);
  return JSON.parse(text);
}

/**
 * `enter` goes before a command that must run in the project.
 * @param {AbortSignal} [signal]
 * @returns {Promise<{ project: string | null, enter: string | null, tool: Tool }>}
 */
export const about = (signal) => ask("about", signal);

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Wiki[]>}
 */
export const wikis = (signal) => ask("pages", signal);

/**
 * @param {AbortSignal} signal
 * @returns {Promise<{ targets: Target[], packages: Package[], errors: string[], warnings: string[] }>}
 */
export const status = (signal) => ask("status", signal);

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Policy>}
 */
export const policy = (signal) => ask("policy", signal);

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Audit>}
 */
export const audit = (signal) => ask("audit", signal);

/**
 * @param {string} scope
 * @param {string} name
 * @param {AbortSignal} signal
 * @returns {Promise<Page>}
 */
export const page = (scope, name, signal) => ask("page", signal, { scope, name });

/**
 * @param {object} input
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
export const explore = (input, signal) => ask("explore", signal, input);
