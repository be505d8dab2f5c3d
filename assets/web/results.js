// Draws the tool's answer: pages as rendered Markdown, then the code and its views.

import { fileCard, flowCard, mapCards, useCards } from "./code.js";
import { count, disclosure, element, hint, markdown, moveFocusTo } from "./dom.js";
import { address, pageLink, titleLink } from "./links.js";
import { findingsOf, statusTag, successorOf } from "./memory.js";

/** @import { Answer, FoundPage } from "./api.js" */

/** @param {Answer} answer */
export function summary({ result }) {
  const { memory, code } = result.structuredContent;
  if (code.map) return "The map of this folder.";
  if (code.uses?.length) return `${count(code.total ?? code.uses.length, "line")} in all.`;
  const found = [
    memory.pages.length > 0 && count(memory.pages.length, "page"),
    code.files.length > 0 && count(code.files.length, "file"),
  ].filter(Boolean);
  return found.length > 0 ? `${found.join(" and ")}, best first.` : "Nothing found.";
}

/**
 * @param {Answer} answer
 * @param {Record<string, string>} input What was asked.
 */
export function results({ result, titles, html }, input) {
  const { memory, code, notes } = result.structuredContent;
  const { files, uses = [], flow = [], map, next_offset: offset } = code;
  const next = offset && element("a", { href: address("search", { ...input, offset }) }, "Show the next");
  // Under a view, `PATH:LINE` only names the symbol: the answer starts with the view's own list.
  const asked = input.view && input.view !== "auto" ? undefined : input.query;
  const ofCode = [
    ...(map ? mapCards(map) : []),
    flow.length > 0 && element("h2", {}, "Flow"),
    flow.length > 0 && flowCard(flow),
    files.length > 0 && element("h2", {}, "Code"),
    ...files.map((file) => fileCard(file, asked)),
    uses.length > 0 && element("h2", {}, "Uses"),
    ...useCards(uses),
  ];
  const start = ofCode.find((part) => part instanceof HTMLElement);
  return [
    memory.pages.length > 0 && start && skipTo(start),
    memory.pages.length > 0 && element("h2", {}, "Memory"),
    ...memory.pages.map((page, at) => pageCard({ ...page, title_html: titles[at] }, html[at])),
    ...ofCode,
    ...notes.map(hint),
    next && element("p", {}, next),
    disclosure("The text that an agent reads", result.content[0].text),
  ];
}

/**
 * Pages have many links, and Tab would stop at each. The button shows only while it has the focus.
 * @param {HTMLElement} code
 */
function skipTo(code) {
  const onclick = () => {
    code.scrollIntoView();
    moveFocusTo(code);
  };
  return element("button", { type: "button", className: "skip", onclick }, "Skip to the code");
}

/**
 * @param {FoundPage} page
 * @param {string} html
 */
function pageCard(page, html) {
  return element(
    "article",
    { className: "card" },
    element(
      "header",
      {},
      element("h3", {}, titleLink(page)),
      element("span", { className: "tag" }, page.scope),
      statusTag(page),
      page.linked_from && element("span", { className: "tag" }, `linked from ${page.linked_from}`),
      element("span", { className: "path" }, page.path),
    ),
    successorOf(page),
    findingsOf(page),
    markdown(html),
    page.truncated && element("footer", {}, pageLink(page, "Read the whole page")),
  );
}
