// How the hosts view shows a state: a mark, a word and a tone.

import { element } from "./dom.js";

/** @import { Part, Target } from "./api.js" */
/** @typedef {{ mark: string, word: string, tone: string }} Look */

export const SURFACES = {
  mcp: "MCP",
  skills: "Skill",
  instructions: "Instructions",
  lifecycle: "Hook",
  permissions: "Permission",
};
const WRITES_NOTHING = ["user_managed", "unsupported", "not_applicable"];

/**
 * By the state on disk, or by the mode where lwc writes nothing.
 * @type {Record<string, Look>}
 */
export const LOOKS = {
  installed: { mark: "●", word: "installed", tone: "good" },
  newer: { mark: "●", word: "newer", tone: "good" },
  outdated: { mark: "↑", word: "outdated", tone: "warn" },
  partial: { mark: "!", word: "partial", tone: "warn" },
  missing: { mark: "∅", word: "missing", tone: "warn" },
  unfetched: { mark: "↓", word: "not fetched yet", tone: "warn" },
  left_out: { mark: "⊘", word: "left out", tone: "warn" },
  conflict: { mark: "×", word: "conflict", tone: "bad" },
  absent: { mark: "○", word: "absent", tone: "faint" },
  off: { mark: "◌", word: "off", tone: "faint" },
  skipped: { mark: "/", word: "skipped", tone: "faint" },
  user_managed: { mark: "◇", word: "by hand", tone: "faint" },
  unsupported: { mark: "–", word: "not offered", tone: "faint" },
};

/** @param {string} key */
export function lookOf(key) {
  const look = LOOKS[key === "not_applicable" ? "unsupported" : key];
  return look ?? { mark: "?", word: key, tone: "warn" };
}

/**
 * @param {Target} target
 * @param {string} key
 */
export function lookOfSurface(target, key) {
  const surface = target.surfaces[key];
  if (!surface) return lookOf("unknown");
  const { mode, state, skipped } = surface;
  if (skipped) return lookOf("skipped");
  if (WRITES_NOTHING.includes(mode)) return lookOf(mode);
  // A file that another host put there is no install of this one.
  if (target.state === "absent") return lookOf("absent");
  return lookOf(state === "absent" && target.state === "partial" ? "missing" : state);
}

/** @param {Look} look */
export function mark({ mark, tone }) {
  return element("span", { className: `mark ${tone}`, ariaHidden: "true" }, mark);
}

/** @param {Part} part */
export function labelOf({ kind, name }) {
  const label = kind.charAt(0).toUpperCase() + kind.slice(1);
  // A package has one policy, which has no name of its own.
  return kind === "policy" ? label : `${label} ${name}`;
}

/**
 * One that has no files here is not meant for this host.
 * @param {Part} part
 */
export function lookOfPart({ kind, mode, state, paths, faults, left_out, enabled }) {
  if (kind === "package" && faults.length === 0) return lookOf("unfetched");
  // A host that has no switch for a server goes without it, which is just as much off.
  if (!enabled && (left_out || state === "installed")) return lookOf("off");
  if (left_out) return lookOf("left_out");
  if (WRITES_NOTHING.includes(mode)) return lookOf(mode);
  return lookOf(state === "absent" && paths.length + faults.length > 0 ? "missing" : state);
}

/**
 * What to call the place that lwc installs to: a location, or a folder of a monorepo.
 * @param {{ location: string, folder: string | null }} install
 */
export function scopeOf({ location, folder }) {
  return folder === null ? location : `${folder}/`;
}
