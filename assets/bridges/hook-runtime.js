import { feedback, hook, run, sessionContext } from "./hook-shared.js";

/**
 * What this plugin uses of the host's API.
 *
 * @typedef {{registerRule(rule: {id: string, content: () => Promise<string>}): void}} Api
 * @typedef {{session?: {sessionId?: string}, workspaceInfo?: {rootPath?: string}}} Context
 * @typedef {{toolCall: {toolName: string}, input: unknown, result?: {output: unknown}}} Call
 */

/** The host gives a plugin three seconds, and then makes the call as if the plugin had agreed. */
const PATIENCE_MS = 2500;

let folder = process.cwd();
let sessionId = "";

/**
 * @param {Call} call
 * @returns {Promise<{block?: string | null, context?: string | null}>}
 */
function ask({ toolCall, input, result }) {
  const call = { tool_name: toolCall.toolName, tool_input: input, tool_response: result?.output };
  const block = `The guard gave no verdict in ${PATIENCE_MS} ms, so the call is blocked.`;
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS, result ? {} : { block });
    run(folder, { session_id: sessionId, ...call }).then((verdict) => {
      clearTimeout(timer);
      resolve(verdict);
    });
  });
}

const hooks = {
  before_tool: {
    /** @param {Call} call */
    async beforeTool(call) {
      const { block } = await ask(call);
      return block ? { skip: true, reason: block } : undefined;
    },
  },
  after_tool: {
    /** @param {Call & {result: {isError?: boolean}}} call */
    async afterTool(call) {
      const appendContext = call.result.isError ? "" : feedback(await ask(call));
      return appendContext ? { appendContext } : undefined;
    },
  },
}[hook.event];

export default {
  name: hook.id,
  manifest: { capabilities: [hooks ? "hooks" : "rules"] },
  hooks,

  /**
   * @param {Api} api
   * @param {Context} context
   */
  setup(api, { session, workspaceInfo }) {
    folder = workspaceInfo?.rootPath ?? folder;
    sessionId = session?.sessionId ?? "";
    if (!hooks) api.registerRule({ id: hook.id, content: () => sessionContext(folder, sessionId) });
  },
};
