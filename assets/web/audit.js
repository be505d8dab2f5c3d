// What `lwc agent audit` says: its findings, and what each host adds to every request.

import { count, element, failure, hint, prose } from "./dom.js";

/** @import { Audit, AuditFinding, Cost } from "./api.js" */

/** More warnings than this are folded away. Every error is shown. */
const FIRST_WARNINGS = 8;

/** @param {Audit | string} audit Or why there is none. */
export function findingsSection(audit) {
  const heading = element("h2", {}, "Audit");
  if (typeof audit === "string") return [heading, failure(audit)];
  const errors = audit.findings.filter(({ level }) => level === "error");
  const warnings = audit.findings.filter(({ level }) => level !== "error");
  const first = [...errors, ...warnings.slice(0, FIRST_WARNINGS)];
  const rest = warnings.slice(FIRST_WARNINGS);
  const tally = `${count(errors.length, "error")}, ${count(warnings.length, "warning")}`;
  if (first.length > 0) heading.append(" ", element("small", {}, tally));
  return [
    heading,
    first.length > 0 ? list(first) : hint("No findings in what the hosts load here."),
    folded(count(rest.length, "more warning"), rest),
    folded(`${count(audit.accepted.length, "finding")} that the manifest accepts`, audit.accepted),
  ];
}

/**
 * @param {string} label
 * @param {AuditFinding[]} findings
 */
function folded(label, findings) {
  return findings.length > 0 && element("details", { className: "raw" }, element("summary", {}, label), list(findings));
}

/** @param {AuditFinding[]} findings */
function list(findings) {
  const rows = findings.map(({ check, level, path, line, detail, fix }) =>
    element(
      "li",
      {},
      element("strong", { className: level === "error" ? "bad" : "warn" }, level),
      element("span", { className: "tag" }, check),
      element("span", { className: "path" }, `${path}:${line}`),
      element("p", {}, ...prose(detail)),
      element("p", { className: "faint" }, ...prose(`${fix}.`)),
    ),
  );
  return element("ul", { className: "card audit" }, ...rows);
}

/**
 * Most hosts would read some file of another's. Only those that someone uses here are listed.
 * @param {Audit | string} audit
 * @param {(id: string) => string} nameOf A host's.
 */
export function costSection(audit, nameOf) {
  const costs = typeof audit === "string" ? [] : audit.hosts.filter((cost) => cost.in_use);
  if (costs.length === 0) return [];
  const columns = ["Host", "Tokens", "The largest parts"].map((name) => element("th", { scope: "col" }, name));
  const rows = costs.toSorted((a, b) => b.context_tokens - a.context_tokens).map((cost) => costRow(cost, nameOf));
  const head = element("thead", {}, element("tr", {}, ...columns));
  return [
    element("h2", {}, "Cost"),
    hint("Estimated tokens in every request, without servers’ tools."),
    element("div", { className: "card matrix cost" }, element("table", { ariaLabel: "Cost" }, head, element("tbody", {}, ...rows))),
  ];
}

/**
 * @param {Cost} cost
 * @param {(id: string) => string} nameOf
 */
function costRow({ id, context_tokens, largest }, nameOf) {
  const parts = largest.map(({ name, tokens }) => `${name} ${tokens.toLocaleString("en")}`);
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, nameOf(id)),
    element("td", {}, context_tokens.toLocaleString("en")),
    element("td", { className: "faint" }, parts.join(", ")),
  );
}
