// What is to mend in the hosts, each problem once and with its command.

import { element, failure, prose } from "./dom.js";
import { SURFACES, labelOf, lookOf, lookOfPart, lookOfSurface, scopeOf } from "./looks.js";

/** @import { FaultyFile, Target } from "./api.js" */
/** @import { Look } from "./looks.js" */
/** @typedef {Target & { enter?: string }} PlacedTarget */
/** @typedef {{ label: string, look: Look, path?: string, why?: string }} Fault */

/** More lines than this on a card, or more files or parts on a line, are counted. */
const MAX_LINES = 8;
const MAX_NAMES = 3;

/**
 * Hosts share files, a manifest and a lock, so one fault shows in many. They get one card.
 * @param {PlacedTarget[]} targets
 */
export function problemCards(targets) {
  /** @type {PlacedTarget[][]} */
  const groups = [];
  for (const target of targets.filter(hasProblem)) {
    const alike = groups.find((group) => group.some((other) => haveOneCause(target, other)));
    if (alike) alike.push(target);
    else groups.push([target]);
  }
  return groups.map(problem);
}

/**
 * @param {Target} one
 * @param {Target} other
 */
function haveOneCause(one, other) {
  if (scopeOf(one) !== scopeOf(other) || one.error !== other.error) return false;
  const haveOneStep = mendsOf(one).length > 0 && mendsOf(one).join() === mendsOf(other).join();
  return one.error !== null || haveOneStep || isMendedWith(one, other);
}

/**
 * Whether each faulty file of a host is also the other's, so that the other's command mends both.
 * @param {Target} target
 * @param {Target} other
 */
function isMendedWith(target, other) {
  const theirs = new Set(faultsOf(other).map(({ path }) => path));
  const own = faultsOf(target).flatMap(({ path }) => path ?? []);
  return own.length > 0 && own.every((path) => theirs.has(path));
}

/**
 * The steps of a sound host are its own, such as trusting the folder, and mend nothing.
 * @param {Target} target
 */
function mendsOf(target) {
  return lookOfProblem(target) === lookOf("left_out") ? [] : target.next_steps;
}

/** @param {Target} target */
function hasProblem({ state, error, parts }) {
  const lacksParts = parts.some((part) => isFault(lookOfPart(part)));
  return error !== null || lacksParts || !["installed", "newer", "absent"].includes(state);
}

/** @param {{ tone: string }} look */
function isFault({ tone }) {
  return ["warn", "bad"].includes(tone);
}

/** @param {Target} target */
function lookOfProblem({ state, error, parts }) {
  if (state === "absent") return lookOf(error ? "unknown" : "missing");
  const looks = parts.map(lookOfPart);
  if (state === "outdated" && looks.includes(lookOf("unfetched"))) return lookOf("unfetched");
  const isSound = ["installed", "newer"].includes(state);
  return lookOf(isSound && looks.includes(lookOf("left_out")) ? "left_out" : state);
}

/** @param {PlacedTarget[]} alike */
function problem(alike) {
  const [target] = alike;
  if (!target) return false;
  const look = lookOfProblem(target);
  const names = alike.length > 3 ? `${alike.length} hosts` : alike.map(({ name }) => name).join(", ");
  const header = element(
    "header",
    {},
    element("h3", {}, names),
    element("span", { className: "tag" }, scopeOf(target)),
    element("span", { className: look.tone }, look.word),
  );
  const error = target.error && failure(target.error);
  const needOwnStep = alike.filter((host, at) => !alike.slice(0, at).some((earlier) => isMendedWith(host, earlier)));
  const allSteps = steps({ ...target, next_steps: [...new Set(needOwnStep.flatMap(mendsOf))] });
  return element("article", { className: "card problem" }, header, error, ...lines(alike.flatMap(faultsOf)), ...allSteps);
}

/**
 * Each file that is not as it should be, and each part that the host lacks for another reason.
 * @param {Target} target
 * @returns {Fault[]}
 */
function faultsOf(target) {
  /** @type {(label: string, files: FaultyFile[]) => Fault[]} */
  const ofFiles = (label, files) =>
    files.map(({ path, state }) => ({ label, path, look: lookOf(state === "absent" ? "missing" : state) }));
  const ofSurfaces = Object.entries(SURFACES).flatMap(([key, label]) =>
    isFault(lookOfSurface(target, key)) ? ofFiles(label, target.surfaces[key]?.faults ?? []) : [],
  );
  const ofParts = target.parts.flatMap((part) => {
    const [label, look] = [labelOf(part), lookOfPart(part)];
    if (!isFault(look)) return [];
    return part.faults.length > 0 ? ofFiles(label, part.faults) : [{ label, look, why: part.note ?? "" }];
  });
  return [...ofSurfaces, ...ofParts];
}

/**
 * Names each file once, after all the parts that it carries.
 * @param {Fault[]} faults
 */
function lines(faults) {
  const byFile = Map.groupBy(faults, ({ label, look, path, why }) => `${look.word} ${path ?? `${label} ${why}`}`);
  const once = [...byFile.values()].map((same) => ({ ...same[0], label: some(same.map(({ label }) => label)) }));
  const groups = [...Map.groupBy(once, ({ label, look, why }) => `${label} ${look.word} ${why}`).values()];
  const shown = groups.slice(0, MAX_LINES).map((same) => {
    const [{ label, look, why }] = same;
    const files = some(same.flatMap(({ path }) => path ?? []));
    const detail = why ? prose(`. ${why}`) : [element("span", { className: "path" }, ` ${files}`)];
    return element("p", {}, `${label}: `, element("span", { className: look.tone }, look.word), ...detail);
  });
  const more = groups.length - shown.length;
  return [...shown, more > 0 && element("p", { className: "faint" }, `And ${more} more.`)];
}

/**
 * The first few, each once, and how many more.
 * @param {string[]} names
 */
function some(names) {
  const distinct = [...new Set(names)];
  const more = distinct.length - MAX_NAMES;
  return distinct.slice(0, MAX_NAMES).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** @param {PlacedTarget} target */
export function steps({ next_steps, enter = "" }) {
  return next_steps.map((step) => {
    const content = prose(step);
    const codes = content.filter((part) => part instanceof Element);
    const commands = codes.filter((code) => code.textContent?.startsWith("lwc agent "));
    for (const command of commands) command.prepend(enter);
    const copy = commands.length > 0 && copyButton(commands[0].textContent ?? "");
    return element("p", { className: "step" }, element("span", {}, ...content), copy);
  });
}

/** @param {string} text */
function copyButton(text) {
  const copy = element("button", { type: "button", ariaLive: "polite" }, "Copy");
  copy.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Not allowed";
    }
  });
  return copy;
}
