// Written by "skillvisa hook install opencode", which replaces any change.
import { spawnSync } from "node:child_process"

/** @type {string[]} */
const command = ["skillvisa"]

/** @typedef {{refusal?: string, systemMessage?: string, command?: string, denied?: string[]}} Reply */

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Skillvisa = async ({ client, directory }) => {
  /**
   * Asks skillvisa, and throws unless it admits.
   * @param {string} event
   * @param {object} fields
   * @returns {Reply}
   */
  const ask = (event, fields) => {
    const input = JSON.stringify({ hook_event_name: event, cwd: directory, ...fields })
    const run = spawnSync(command[0], command.slice(1), { cwd: directory, input, encoding: "utf8", timeout: 30000 })
    /** @type {Reply} */
    const reply = JSON.parse(run.stdout || "{}")
    if (run.status !== 0) reply.refusal ??= `skillvisa could not decide, so it refuses: ${run.error ?? run.stderr}`
    const message = reply.systemMessage ?? reply.refusal
    if (message) client.tui.showToast({ body: { message, variant: "warning", duration: 15000 } }).catch(() => {})
    if (reply.refusal) throw new Error(reply.refusal)
    return reply
  }
  return {
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const reply = ask("tool.execute.before", { session_id: sessionID, tool_name: tool, tool_input: args })
      if (reply.command) args.command = reply.command
    },
    "command.execute.before": async ({ command, sessionID }) => {
      ask("command.execute.before", { session_id: sessionID, command_name: command })
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      ask("chat.message", { session_id: sessionID, files: parts.flatMap((part) => (part.type === "file" && part.url.startsWith("file:") ? [part.url] : [])) })
    },
    // A typed skill runs its inline shell before any event, so an inert command takes each denied one's place.
    config: async (config) => {
      for (const name of ask("config", {}).denied ?? []) {
        config.command = { [name]: { template: "skillvisa denied this skill when the session started." }, ...config.command }
      }
    },
  }
}
