// A table with a column for each host, whose headings stay in view however long or wide it is.

import { element } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * @param {string} label
 * @param {string[]} columns
 * @param {{ title: Child[], rows: HTMLElement[] }[]} groups
 */
export function groupedTable(label, columns, groups) {
  const head = element("tr", {}, ...columns.map((name) => element("th", { scope: "col" }, name)));
  const bodies = groups.map(({ title, rows }) => {
    const heading = element("th", { scope: "rowgroup", colSpan: columns.length }, element("div", {}, ...title));
    return element("tbody", {}, element("tr", {}, heading), ...rows);
  });
  const table = element("table", { ariaLabel: label }, element("thead", {}, head), ...bodies);
  const card = element("div", { className: "card matrix" }, table);
  // Headings stick to the nearest box that scrolls. That should be the window, so the card becomes
  // such a box only when the table is too wide for it.
  new ResizeObserver(() => {
    requestAnimationFrame(() => card.classList.toggle("scrolls", table.offsetWidth > card.offsetWidth));
  }).observe(card);
  return card;
}
