// The search view: the box, the tool's other arguments, and the search that the address holds.

import { explore } from "./api.js";
import { element, hint } from "./dom.js";
import { address } from "./links.js";
import { entry, recall, remember } from "./place.js";
import { results, summary } from "./results.js";

/** @import { Shell, View } from "./dom.js" */

const MODES = { all: "All", memory: "Memory", code: "Code" };
/** Each under the name by which an answer's notes advise it, with its choices or an example. */
const OPTIONS = {
  view: ["auto", "uses", "tests", "flow", "map"],
  scope: ["all", "project", "global"],
  projectPath: "a folder",
  maxFiles: "a number",
  maxDocuments: "a number",
};
const INVITATION =
  "Ask in plain words, give a symbol or a path, or paste a whole report. " +
  "You get what your agents get from `lwc_explore`.";

/**
 * @param {Shell} shell
 * @returns {View}
 */
export function searchView({ parameters, go }) {
  const given = parameters();
  const boxes = queryBoxes(given.get("query") ?? "");
  const modes = modeChoices(given.get("mode"));
  const fields = Object.entries(OPTIONS).map(([name, kind]) => option(name, kind, given.get(name)));
  const form = element(
    "form",
    { className: "search", role: "search" },
    ...boxes,
    modes,
    element("button", { className: "primary" }, "Search"),
    element(
      "details",
      { className: "options", open: Object.keys(OPTIONS).some((name) => given.has(name)) },
      element("summary", {}, "Options"),
      element("div", {}, ...fields),
    ),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const values = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    go(address("search", Object.fromEntries(values)));
    remember(`typed ${entry()}`, true);
  });
  form.addEventListener("change", ({ target }) => {
    const isChoice = target instanceof HTMLSelectElement || target instanceof HTMLInputElement;
    if (!isChoice || !target.matches("[type=radio], select")) return;
    if (target.name === "mode") remember("chosen mode", target.value);
    form.requestSubmit();
  });
  for (const box of boxes) box.addEventListener("input", () => forgetChoicesOfLink(form), { once: true });
  const progress = element("p", { className: "unseen", role: "status" });
  return {
    frame: [element("h1", { className: "unseen" }, "Search"), form, progress],
    waiting: "Searching…",
    load: (signal) => search(Object.fromEntries(parameters()), progress, signal),
  };
}

/**
 * A link chooses the mode and the view for its own question, and the next one is asked without them.
 * What the user has chosen in the form stays, and no view is ever chosen for them.
 * @param {HTMLFormElement} form
 */
function forgetChoicesOfLink(form) {
  if (recall(`typed ${entry()}`)) return;
  for (const [name, value] of Object.entries({ mode: recall("chosen mode") ?? "all", view: "" })) {
    /** @type {RadioNodeList | HTMLSelectElement} */ (form.elements.namedItem(name)).value = value;
  }
}

/**
 * With no query it gives the project's map.
 * @param {Record<string, string>} input
 * @param {HTMLElement} progress Tells a screen reader what came.
 * @param {AbortSignal} signal
 */
async function search(input, progress, signal) {
  const map = { query: ".", view: "map", mode: "code", projectPath: input.projectPath };
  const answer = await explore(input.query ? input : map, signal);
  const draw = () => {
    progress.textContent = input.query ? summary(answer) : "";
    const found = element("div", { id: "results" }, ...results(answer, input));
    return [hint(input.query ? summary(answer) : INVITATION), found];
  };
  return { data: answer, draw };
}

/**
 * One line, which gives way to several on Shift+Enter, or when a report is pasted.
 * @param {string} query
 */
function queryBoxes(query) {
  const shared = { name: "query", className: "box", spellcheck: false, value: query };
  const placeholder = "Search memory and code";
  const line = element("input", { ...shared, type: "search", placeholder, autocomplete: "off" });
  const lines = element("textarea", { ...shared, rows: 6 });
  /** @param {boolean} hasSeveral */
  const choose = (hasSeveral) => {
    const [shown, other] = hasSeveral ? [lines, line] : [line, lines];
    Object.assign(shown, { hidden: false, disabled: false, ariaLabel: "Query" });
    Object.assign(other, { hidden: true, disabled: true, ariaLabel: null });
  };
  choose(query.includes("\n"));
  /** @param {string} text */
  const insertLines = (text) => {
    lines.value = line.value;
    lines.setRangeText(text, line.selectionStart ?? 0, line.selectionEnd ?? 0, "end");
    choose(true);
    lines.focus();
    lines.dispatchEvent(new Event("input"));
  };
  line.addEventListener("paste", (event) => {
    const pasted = event.clipboardData?.getData("text") ?? "";
    if (!pasted.trim().includes("\n")) return;
    event.preventDefault();
    insertLines(pasted);
  });
  line.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.shiftKey || event.isComposing) return;
    event.preventDefault();
    insertLines("\n");
  });
  lines.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    lines.form?.requestSubmit();
  });
  return [line, lines];
}

/** @param {string | null} given */
function modeChoices(given) {
  const mode = Object.keys(MODES).find((name) => name === given) ?? "all";
  const choices = Object.entries(MODES).map(([value, label]) => {
    const choice = element("input", { type: "radio", name: "mode", value, checked: value === mode });
    return element("label", {}, choice, label);
  });
  return element("fieldset", { ariaLabel: "Mode" }, ...choices);
}

/**
 * @param {string} name
 * @param {string | string[]} kind The first choice is the default, which the address leaves out.
 * @param {string | null} given
 */
function option(name, kind, given) {
  /** @type {(text: string, at: number) => HTMLOptionElement} */
  const choice = (text, at) => element("option", { value: at ? text : "", selected: text === given }, text);
  const field = Array.isArray(kind)
    ? element("select", { name }, ...kind.map(choice))
    : element("input", { name, type: "text", placeholder: kind, value: given ?? "" });
  return element("label", {}, element("code", {}, name), field);
}
