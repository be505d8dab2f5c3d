// The manifest's parts against its hosts, package by package.

import { element, hint, prose } from "./dom.js";
import { labelOf, lookOf, lookOfPart, mark } from "./looks.js";
import { groupedTable } from "./table.js";

/** @import { Package, Part, Target } from "./api.js" */

/** The package of the parts that the manifest lists itself. */
const TEAM = "team";

/**
 * @param {Target[]} targets
 * @param {Package[]} packages
 * @param {string} label
 */
export function partsTable(targets, packages, label) {
  const hosts = targets.filter((target) => target.parts.length > 0);
  if (hosts.length === 0 && packages.length === 0) return [];
  const byHost = hosts.map((host) => new Map(host.parts.map((part) => [keyOf(part), part])));
  const parts = [...new Map(byHost.flatMap((parts) => [...parts])).values()];
  /** @param {Part} part */
  const row = (part) => {
    const cells = byHost.map((parts) => cell(parts.get(keyOf(part))));
    return element("tr", {}, element("th", { scope: "row" }, labelOf(part)), ...cells);
  };
  const names = new Set([...parts.map((part) => part.package), ...packages.map(({ name }) => name)]);
  const groups = [...names].map((name) => ({
    title: title(name, packages.find((known) => known.name === name)),
    rows: parts.filter((part) => part.package === name).map(row),
  }));
  const table = groupedTable(`Manifest: ${label.toLowerCase()}`, ["Part", ...hosts.map(({ name }) => name)], groups);
  return [hint("What the manifest adds:"), table, hint("lwc’s own parts:")];
}

/** @param {Part} part */
function keyOf(part) {
  return `${part.package} ${labelOf(part)}`;
}

/**
 * A package's name, its commit, and what it runs or leaves out.
 * @param {string} name
 * @param {Package | undefined} known
 */
function title(name, known) {
  const { git, ref, commit, notes = [] } = known ?? {};
  return [
    element("strong", {}, name === TEAM ? "The manifest’s own" : name),
    commit && element("code", { title: commit }, commit.slice(0, 7)),
    git && element("span", { className: "path" }, ref ? `${git}#${ref}` : git),
    ...notes.map((note) => element("p", { className: "faint" }, ...prose(note))),
  ];
}

/** @param {Part | undefined} part */
function cell(part) {
  const look = part ? lookOfPart(part) : lookOf("skipped");
  const note = part ? part.note : "The manifest does not give it to this host.";
  const reason = look === lookOf("off") ? "The manifest says `enabled = false`." : note;
  const state = element("span", { className: look.tone }, mark(look), look.word);
  const title = part?.paths.join("\n") ?? "";
  return element("td", { title }, state, reason && element("p", { className: "faint" }, ...prose(reason)));
}
