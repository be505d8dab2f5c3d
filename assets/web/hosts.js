// The hosts view: the problems, the audit's findings, the policy, each host's cost, and then
// `lwc agent status` as a grid under the manifest's parts.

import * as api from "./api.js";
import { costSection, findingsSection } from "./audit.js";
import { element, failure, hint, messageOf, prose } from "./dom.js";
import { LOOKS, SURFACES, lookOfSurface, mark, scopeOf } from "./looks.js";
import { partsTable } from "./parts.js";
import { policySection } from "./policy.js";
import { problemCards, steps } from "./problems.js";

/** @import { Audit, Package, Policy, Target } from "./api.js" */
/** @import { View } from "./dom.js" */
/** @import { PlacedTarget } from "./problems.js" */
/**
 * @typedef {{
 *   targets: PlacedTarget[], packages: Package[], messages: string[],
 *   policy: Policy | string, audit: Audit | string,
 * }} Hosts
 */

const LOCATIONS = { local: "This project", personal: "Personal", global: "Global", managed: "This machine" };
const IN_THE_PROJECT = ["local", "personal"];

/** @returns {View} */
export function hostsView() {
  return {
    async load(signal) {
      const [{ targets, packages, errors, warnings }, { enter }, policy, audit] = await Promise.all([
        api.status(signal),
        api.about(signal),
        // If one of these fails, its section says why and the rest is still shown.
        api.policy(signal).catch(messageOf),
        api.audit(signal).catch(messageOf),
      ]);
      // A project's command acts on the folder that it is run in, and the user's shell may be in any.
      const placed = targets.map((it) => (IN_THE_PROJECT.includes(it.location) && enter ? { ...it, enter } : it));
      const isOnNoCard = (/** @type {string} */ text) => targets.every((target) => target.error !== text);
      const messages = [...new Set([...errors, ...warnings])].filter(isOnNoCard);
      const data = { targets: placed, packages, messages, policy, audit };
      return { data, draw: () => overview(data) };
    },
  };
}

/** @param {Hosts} hosts */
function overview({ targets, packages, messages, policy, audit }) {
  const problems = problemCards(targets);
  const isUnused = problems.length === 0 && targets.every((target) => target.state === "absent");
  const legend = Object.values(LOOKS).map((look) => element("li", {}, mark(look), look.word));
  /** @param {string} id */
  const nameOf = (id) => targets.find((target) => target.id === id)?.name ?? id;
  return [
    element("h1", {}, "Hosts"),
    hint("What lwc finds in each host’s files. `lwc agent doctor` checks that the host loads it."),
    isUnused && hint("No host is connected yet. Run `lwc agent install` to choose some."),
    ...messages.map(failure),
    problems.length > 0 && element("h2", {}, "To mend"),
    ...problems,
    ...findingsSection(audit),
    ...policySection(policy, nameOf),
    ...costSection(audit, nameOf),
    element("ul", { className: "legend", ariaLabel: "Legend" }, ...legend),
    ...Object.entries(LOCATIONS).flatMap(([location, label]) => scopesAt(location, label, targets, packages)),
  ];
}

/**
 * The parts and the grid of a location, then those of each folder in it.
 * @param {string} location
 * @param {string} locationLabel
 * @param {Target[]} targets
 * @param {Package[]} packages
 */
function scopesAt(location, locationLabel, targets, packages) {
  // A host has no surfaces where lwc could not look at all.
  const seen = targets.filter((target) => target.location === location && Object.keys(target.surfaces).length > 0);
  return [...new Set(seen.map(scopeOf))].flatMap((scope) => {
    const label = scope === location ? locationLabel : `Folder ${scope}`;
    const here = seen.filter((target) => scopeOf(target) === scope);
    const parts = partsTable(here, packages.filter((known) => scopeOf(known) === scope), label);
    return [element("h2", {}, label), ...parts, grid(here, label)];
  });
}

/**
 * @param {Target[]} targets
 * @param {string} label
 */
function grid(targets, label) {
  const columns = ["Host", ...Object.values(SURFACES)];
  const head = element("tr", {}, ...columns.map((name) => element("th", { scope: "col" }, name)));
  /** @param {Target} target */
  const rank = (target) => (target.state !== "absent" ? 0 : target.detected ? 1 : 2);
  const rows = targets.toSorted((a, b) => rank(a) - rank(b)).map(host);
  const table = element("table", { ariaLabel: label }, element("thead", {}, head), ...rows);
  return element("div", { className: "card grid" }, table);
}

/**
 * A host's row, and under it the details that its name opens.
 * @param {PlacedTarget} target
 */
function host(target) {
  const cells = Object.keys(SURFACES).map((key) => {
    const look = lookOfSurface(target, key);
    const word = element("span", { className: "word" }, look.word);
    return element("td", { className: look.tone }, mark(look), word);
  });
  const facts = element(
    "td",
    { className: "facts", colSpan: cells.length + 1 },
    element("dl", {}, ...Object.entries(SURFACES).flatMap((entry) => fact(target, ...entry))),
    ...steps(target),
  );
  const details = element("tr", { hidden: true }, facts);
  const opener = element("button", { type: "button", ariaExpanded: "false" }, target.name);
  opener.addEventListener("click", () => {
    details.hidden = !details.hidden;
    opener.ariaExpanded = String(!details.hidden);
  });
  const detected = target.detected && element("span", { className: "tag" }, "detected");
  const name = element("th", { scope: "row" }, opener, target.state === "absent" && detected);
  return element("tbody", {}, element("tr", {}, name, ...cells), details);
}

/**
 * @param {Target} target
 * @param {string} key
 * @param {string} label
 */
function fact(target, key, label) {
  const { paths = [], note, source } = target.surfaces[key] ?? {};
  const places = paths.map((path) => element("code", {}, path));
  const remark = note && element("span", { className: "faint" }, ...prose(note));
  if (places.length === 0 && !remark) return [];
  const link = { href: source ?? "", title: "The host’s documentation", target: "_blank" };
  const name = source ? element("a", link, label) : label;
  return [element("dt", {}, name), element("dd", {}, ...places, remark)];
}
