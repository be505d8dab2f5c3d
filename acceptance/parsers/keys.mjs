// Prints the keys that gray-matter and js-yaml find in the front matter of each listed file.
// node keys.mjs GRAY_MATTER JS_YAML LIST
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";

const require = createRequire(import.meta.url);

const [grayMatter, jsYaml, list] = process.argv.slice(2);
const matter = require(grayMatter);
const yaml = require(jsYaml);

/** Hosts cut the front matter out in these ways: up to any `---`, or up to a line of it. */
const FENCES = [/^\s*---\s*\n([\s\S]*?)---/, /^\s*---\s*\n([\s\S]*?)\n---\s*(?:\n|$)/];

/**
 * Inherited keys count, as `data.hooks` finds them too. A text that is rejected has none, and the
 * mode `plan` is left out because it only limits.
 * @param {() => Record<string, unknown>} parse
 * @returns {string[]}
 */
function keysOf(parse) {
  const keys = [];
  try {
    const data = parse();
    for (const key in data) if (key !== "permissionMode" || data[key] !== "plan") keys.push(key);
  } catch {
    return [];
  }
  return keys;
}

/** @type {Record<string, Record<string, string[]>>} */
const found = { "gray-matter": {}, "js-yaml": {} };
for (const file of JSON.parse(readFileSync(list, "utf8"))) {
  const text = readFileSync(file, "utf8");
  found["gray-matter"][file] = keysOf(() => matter(text, {}).data);
  found["js-yaml"][file] = FENCES.flatMap((fence) =>
    keysOf(() => yaml.load(fence.exec(text)?.[1] ?? "", { json: true })),
  );
}
console.log(JSON.stringify(found));
