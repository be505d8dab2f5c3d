// Starts the page, and shows the view that the address names after its `#`.

import { about, Unanswered } from "./api.js";
import { byId, element, failure, fill, hint, moveFocusTo } from "./dom.js";
import { hostsView } from "./hosts.js";
import { memoryView, pageView } from "./memory.js";
import { entry, placeIn, recall, remember, returnTo } from "./place.js";
import { searchView } from "./search.js";
import { offerTool } from "./webmcp.js";

/** @import { Child, Shell, View } from "./dom.js" */

/** @type {{ route: string, tab: string, view: (shell: Shell) => View }[]} */
const VIEWS = [
  { route: "#/search", tab: "Search", view: searchView },
  { route: "#/memory", tab: "Memory", view: memoryView },
  { route: "#/page", tab: "Memory", view: pageView },
  { route: "#/hosts", tab: "Hosts", view: hostsView },
];

/** No JSON starts so. */
const FAILED = "failed: ";

const main = byId("view");
const tabs = [...document.querySelectorAll("nav a")];

const routeOf = (address = location.hash) => address.split("?", 1)[0];
const searchBox = () =>
  /** @type {HTMLInputElement | null} */ (main.querySelector(".box:not([hidden])"));

/** @type {((message: Child[]) => void) | undefined} Brings back the last view that had its data. */
let showLastView;

/** One view on the screen, from the moment that its address is opened until it is left. */
class Visit {
  #body = element("div");
  /** Says that the body may be out of date. */
  #notice = element("div", { className: "notice" });
  #loading = new AbortController();
  #entry = entry();
  #address = location.hash;
  /** @type {string | undefined} The data that the body shows; nothing until it has come. */
  #shown;
  /** @type {View} */
  #view;
  /** Whether the focus is to move to the body once that is drawn. */
  #focusFollows;

  /** @param {boolean} isLinked Whether a link in the last view led here. */
  constructor(isLinked) {
    this.#focusFollows = isLinked;
    const { tab, view } = VIEWS.find(({ route }) => route === routeOf()) ?? VIEWS[0];
    this.tab = tab;
    this.#view = view({
      parameters: () => new URLSearchParams(location.hash.replace(/^[^?]*/, "")),
      go: (address) => this.#go(address),
      amend: (address) => this.#amend(address),
    });
    this.#mount();
    (isLinked ? main : (searchBox() ?? main)).focus({ preventScroll: true });
    this.#arrive();
  }

  #mount() {
    fill(main, [...(this.#view.frame ?? []), this.#body, this.#notice]);
  }

  #hasData() {
    return this.#shown !== undefined && !this.#shown.startsWith(FAILED);
  }

  #arrive() {
    this.#shown = undefined;
    this.#markTabs();
    fill(this.#notice, []);
    fill(this.#body, [hint(this.#view.waiting ?? "Loading…")]);
    this.refresh();
  }

  /** A tab leads back to the search or the filter that it last had. */
  #markTabs() {
    this.#address = location.hash;
    remember(routeOf(), location.hash);
    for (const link of tabs) {
      const route = routeOf(link.getAttribute("href") ?? "");
      link.setAttribute("href", recall(route) ?? route);
      link.ariaCurrent = link.textContent === this.tab ? "page" : null;
    }
  }

  /**
   * Unlike setting the hash, this keeps the frame, and so the focus.
   * @param {string} address
   */
  #go(address) {
    this.leave();
    if (address === location.hash) history.replaceState(null, "");
    else history.pushState(null, "", address);
    this.#entry = entry();
    this.#focusFollows = false;
    this.#arrive();
  }

  /** @param {string} address */
  #amend(address) {
    history.replaceState(history.state, "", address);
    this.#markTabs();
  }

  /** Asks for the data again, and draws it only if it has changed. */
  async refresh() {
    this.#loading.abort();
    const { signal } = (this.#loading = new AbortController());
    const { data, draw } = await this.#view.load(signal).catch((error) => ({
      data: error,
      draw: () => [failure(error)],
    }));
    if (signal.aborted) return;
    // What is shown stays: it is the last that is known.
    if (data instanceof Unanswered && this.#hasData()) return fill(this.#notice, draw());
    if (data instanceof Unanswered && showLastView) return showLastView(draw());
    showLastView = undefined;
    fill(this.#notice, []);
    const state = data instanceof Error ? FAILED + data.message : JSON.stringify(data);
    if (state === this.#shown) return;
    const place = this.#shown === undefined ? recall(this.#entry) : placeIn(main);
    this.#shown = state;
    fill(this.#body, draw());
    document.title = `${main.querySelector("h1")?.textContent ?? this.tab} · lwc`;
    if (place) return returnTo(main, place);
    scrollTo(0, 0);
    const target = main.querySelector(".target");
    target?.scrollIntoView({ block: target.matches(".line") ? "center" : "start" });
    // Someone who has moved on in the meantime keeps the focus where they put it.
    if (this.#focusFollows && document.activeElement === main) {
      moveFocusTo(target instanceof HTMLElement ? target : this.#body);
    }
  }

  keepPlace() {
    if (this.#shown !== undefined) remember(this.#entry, placeIn(main));
  }

  leave() {
    this.keepPlace();
    this.#loading.abort();
    if (this.#hasData()) showLastView = this.#wayBack();
  }

  /**
   * The next view may never get its data. This one then returns as it is now, under its own address.
   * @returns {(message: Child[]) => void}
   */
  #wayBack() {
    const was = { entry: this.#entry, address: this.#address, shown: this.#shown, place: placeIn(main) };
    const drawn = [...this.#body.childNodes];
    return (message) => {
      visit = this;
      history.replaceState(was.entry, "", was.address || location.pathname + location.search);
      this.#entry = was.entry;
      this.#shown = was.shown;
      this.#markTabs();
      if (!this.#body.isConnected) this.#mount();
      fill(this.#body, drawn);
      fill(this.#notice, message);
      returnTo(main, was.place);
    };
  }
}

let visit = new Visit(false);
/** @type {string | undefined} Where the last link that was followed in a view leads. */
let followed;

addEventListener("hashchange", () => {
  visit.leave();
  visit = new Visit(followed === location.href);
  followed = undefined;
});
addEventListener("pagehide", () => visit.keepPlace());

// Files change while the user is in an editor or a terminal.
addEventListener("focus", () => visit.refresh());
document.addEventListener("visibilitychange", () => document.hidden || visit.refresh());

addEventListener("click", ({ target }) => {
  const link = target instanceof Element ? target.closest("a") : null;
  const isInView = main.contains(link);
  followed = isInView ? link?.href : undefined;
  // A link to where one already is changes no hash.
  if (link?.href !== location.href) return;
  const place = main.querySelector(".target");
  place?.scrollIntoView();
  if (isInView && place instanceof HTMLElement) moveFocusTo(place);
  visit.refresh();
});

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches(".box, [type=text]");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const box = searchBox();
  if (!box) location.hash = VIEWS[0].route;
  box?.focus();
  box?.select();
});

try {
  const { project, tool } = await about();
  byId("project").textContent = project ?? "no project";
  await offerTool(tool);
} catch (error) {
  fill(byId("webmcp-status"), [failure(error)]);
}
