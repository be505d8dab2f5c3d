// The policy against the hosts: each rule, and what holds it in each host.

import { element, failure, hint, prose } from "./dom.js";
import { mark } from "./looks.js";
import { groupedTable } from "./table.js";

/** @import { Hold, Limit, Policy, Rule } from "./api.js" */

const MEANING =
  "A guard is lwc’s hook, which runs once the host has approved it. An own rule is in the host’s own settings. " +
  "`lwc agent policy --shell LINE` gives the verdict on one call.";

/**
 * @param {Policy | string} policy Or why it cannot be read.
 * @param {(id: string) => string} nameOf A host's.
 */
export function policySection(policy, nameOf) {
  const heading = element("h2", {}, "Policy");
  if (typeof policy === "string") return [heading, failure(policy)];
  const { rules, limits, warnings } = policy;
  const hosts = Object.keys(rules[0]?.hosts ?? {});
  const groups = [...new Set([...rules, ...limits].map(({ from }) => from))].map((origin) => ({
    title: [element("strong", {}, `From ${origin}`)],
    rows: [
      ...rules.filter(({ from }) => from === origin).map((rule) => ruleRow(rule, hosts)),
      ...limits.filter(({ from }) => from === origin).map((limit) => limitRow(limit, hosts)),
    ],
  }));
  return [
    heading,
    ...warnings.map((text) => element("p", { className: "warn" }, ...prose(`Not in force yet: ${text}.`))),
    hint(groups.length > 0 ? MEANING : "No rule holds here. Add some under `[policy]` in the manifest, and run `lwc agent sync`."),
    groups.length > 0 && groupedTable("Policy", ["Rule", ...hosts.map(nameOf)], groups),
  ];
}

/**
 * @param {Rule} rule
 * @param {string[]} hosts
 */
function ruleRow({ level, rule, hosts: holds }, hosts) {
  const name = element("th", { scope: "row" }, element("span", { className: "tag" }, level), " ", element("code", {}, rule));
  const cells = hosts.map((id) => {
    const look = lookOfHold(holds[id]);
    return element("td", {}, element("span", { className: look.tone }, mark(look), look.word));
  });
  return element("tr", {}, name, ...cells);
}

/** @param {Hold} hold */
function lookOfHold({ guard, own_rule }) {
  const word = [guard && "guard", own_rule && "own rule"].filter(Boolean).join(" and ");
  return word ? { mark: "●", word, tone: "good" } : { mark: "!", word: "unguarded", tone: "warn" };
}

/**
 * A limit on sources or servers is held by lwc itself, whatever the host.
 * @param {Limit} limit
 * @param {string[]} hosts
 */
function limitRow({ key, patterns }, hosts) {
  const name = element("th", { scope: "row" }, element("span", { className: "tag" }, key));
  const allowed = element("code", {}, patterns.join(", ") || "none");
  return element("tr", {}, name, element("td", { colSpan: Math.max(hosts.length, 1) }, allowed, element("span", { className: "faint" }, " for every host")));
}
