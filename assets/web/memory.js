// The memory views: the list of pages, and one page.

import * as api from "./api.js";
import { count, disclosure, element, failure, fill, hint, inline, markdown } from "./dom.js";
import { address, pageLink, titleLink } from "./links.js";

/** @import { Shell, View } from "./dom.js" */

/** More rows than this are slow to draw at each key, so the rest wait until they are asked for. */
const FIRST_ROWS = 500;

/**
 * @param {Shell} shell
 * @returns {View}
 */
export function memoryView({ parameters, amend }) {
  const filter = element("input", {
    type: "search",
    className: "box",
    value: parameters().get("filter") ?? "",
    placeholder: "Title, path, status or finding",
    ariaLabel: "Filter",
  });
  const lists = element("div");
  /** @type {api.Wiki[]} */
  let wikis = [];
  // In the address, so that Back and a reload find the rows to return to.
  const keepAllRows = () => amend(address("memory", { filter: filter.value, rows: "all" }));
  const draw = () => {
    const most = parameters().get("rows") === "all" ? Infinity : FIRST_ROWS;
    fill(lists, wikis.flatMap((wiki) => listing(wiki, filter.value, most, keepAllRows)));
    return [lists];
  };
  filter.addEventListener("input", () => {
    amend(address("memory", { filter: filter.value }));
    draw();
  });
  return {
    frame: [element("div", { className: "title" }, element("h1", {}, "Memory"), filter)],
    load: async (signal) => ({ data: (wikis = await api.wikis(signal)), draw }),
  };
}

/**
 * @param {api.Wiki} wiki
 * @param {string} filter
 * @param {number} most How many rows to draw.
 * @param {() => void} onShowAll
 */
function listing({ scope, pages, error }, filter, most, onShowAll) {
  const isGlobal = scope === "global";
  const heading = element("h2", {}, isGlobal ? "Global" : "This project");
  if (error) return [heading, failure(error)];
  if (pages.length === 0) {
    const command = `lwc page put NAME${isGlobal ? " --scope global" : ""} --file NOTES.md`;
    return [heading, hint(`No pages yet. Ask an agent to record one, or run \`${command}\`.`)];
  }

  const wanted = filter.toLowerCase().split(/\s+/);
  const found = pages.filter((page) => {
    const said = wordsOf(page);
    return wanted.every((word) => (word === "stale" ? isStale(page) : said.includes(word)));
  });
  const list = element("ul", { className: "card pages" }, ...found.slice(0, most).map(row));
  const rest = found.slice(most);
  const more = element("button", { type: "button" }, `Show the other ${count(rest.length, "page")}`);
  more.addEventListener("click", () => {
    for (const page of rest) list.append(row(page));
    more.remove();
    list.children[most].querySelector("a")?.focus();
    onShowAll();
  });
  const shown = found.length < pages.length ? `${found.length} of ` : "";
  const total = pages.reduce((sum, page) => sum + (page.findings?.length ?? 0), 0);
  const tally = shown + count(pages.length, "page") + (total ? `, ${count(total, "finding")}` : "");
  heading.append(" ", element("small", {}, tally));
  return [heading, found.length > 0 && list, rest.length > 0 && more];
}

/** @param {api.Summary} page */
function row(page) {
  const path = element("span", { className: "path" }, page.path);
  return element("li", {}, titleLink(page), statusTag(page), path, findingsOf(page));
}

/**
 * An answer calls a page stale that names a file or a symbol that is gone.
 * @param {api.Summary} page
 */
function isStale({ status, findings = [] }) {
  return status === "stale" || findings.some(({ kind }) => kind.startsWith("missing"));
}

/**
 * All that its row says.
 * @param {api.Summary} page
 */
function wordsOf({ title, path, status, findings = [] }) {
  const ofFindings = findings.flatMap((finding) => [kindOf(finding), finding.detail]);
  return [title, title.replaceAll("`", ""), path, status, ...ofFindings].join(" ").toLowerCase();
}

/** @param {api.Summary} page */
export function statusTag({ status, retired }) {
  return status && element("span", { className: retired ? "tag warn" : "tag" }, status);
}

/** @param {api.Summary} page */
export function successorOf({ scope, superseded_by: name }) {
  const link = name && pageLink({ scope, name }, name);
  return link && element("p", { className: "findings" }, "No longer in force. See ", link, ".");
}

/** @param {api.Finding} finding */
const kindOf = ({ kind }) => kind.replace("_", " ");

/** @param {api.Summary} page */
export function findingsOf({ findings = [], more_findings: more, error }) {
  const texts = findings.map((found) => `Line ${found.line}, ${kindOf(found)}: ${found.detail}`);
  if (more) texts.push(`And ${more} more.`);
  if (error) texts.push(`Not checked: ${error}`);
  const rows = texts.map((text) => element("p", {}, text));
  return rows.length > 0 && element("div", { className: "findings" }, ...rows);
}

/**
 * @param {Shell} shell
 * @returns {View}
 */
export function pageView({ parameters }) {
  const { scope = "project", name = "", heading } = Object.fromEntries(parameters());
  return {
    async load(signal) {
      const page = await api.page(scope, name, signal);
      return { data: page, draw: () => [article(page, heading)] };
    },
  };
}

/**
 * @param {api.Page} page
 * @param {string | undefined} heading
 */
function article(page, heading) {
  const title = element("h1", {}, inline(page.title_html));
  const body = markdown(page.html);
  const target = heading ? named(heading, title, body) : undefined;
  if (target !== title) target?.classList.add("target");
  const scope = element("span", { className: "tag" }, page.scope);
  const path = element("span", { className: "path" }, page.path);
  const sources = page.linked_from.map((from) =>
    element("li", {}, titleLink(from), element("span", { className: "path" }, from.path)),
  );
  return element(
    "article",
    { className: "page" },
    title,
    element("p", { className: "origin" }, scope, statusTag(page), path),
    successorOf(page),
    findingsOf(page),
    heading && !target && element("p", { className: "findings" }, `It has no heading “${heading}”.`),
    page.front_matter && element("pre", { className: "fields" }, page.front_matter),
    body,
    element("h2", {}, "Linked from"),
    sources.length > 0 ? element("ul", { className: "card pages" }, ...sources) : hint("No other page."),
    disclosure("The text that an agent reads", page.text),
  );
}

/**
 * What `Section 40`, `section-40`, `Top#Section 40`, a second `section-40-1` or `^block` means.
 * @param {string} anchor
 * @param {Element} title
 * @param {Element} body
 */
function named(anchor, title, body) {
  if (anchor.startsWith("^")) {
    return [...body.querySelectorAll("p, li")].find((block) => block.textContent?.trim().endsWith(anchor));
  }
  const headings = [...body.querySelectorAll("h1, h2, h3, h4, h5, h6"), title];
  const [, repeated = "", place = 0] = /^(.*)-(\d+)$/.exec(anchor) ?? [];
  /** @param {string} text */
  const slug = (text) =>
    text.normalize().toLowerCase().replace(/[^\p{L}\p{N}\s-]/gu, "").trim().replace(/[\s-]+/g, "-");
  /** @param {string} text */
  const like = (text) => headings.filter((heading) => slug(heading.textContent ?? "") === slug(text));
  return (
    headings.find((heading) => heading.textContent === anchor) ??
    like(anchor)[0] ??
    like(repeated)[Number(place)] ??
    like(anchor.replace(/.*#/, ""))[0]
  );
}
