// Moving about in the web page: links land, the place is kept, and what is shown is current.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { after, describe, test } from "node:test";

import { browserWith, heading, sees, serve } from "./browser.js";
import { Sandbox } from "./sandbox.js";

const repeat = (times, line) => Array.from({ length: times }, (_, at) => line(at)).join("");

const sandbox = new Sandbox();
const file = (name, text) => sandbox.write(`home/orchard/${name}`, text);
const wiki = (name, text) => file(`.lwc/wiki/${name}.md`, text);

file("README.md", "# Orchard\n\nKeeps track of apple trees.\n");
file("src/render.py", "def render_template(name):\n    return escape_name(name)\n\ndef escape_name(name):\n    return name\n");
file("src/blueprint.py", "class Blueprint:\n    def register(self):\n        return 'the namesake'\n");
file(
  "src/signup/auth.py",
  `from render import render_template\n\ndef register():\n${repeat(300, (at) => `    step_${at} = ${at}\n`)}` +
    "    return render_template('register')\n\nHOME = render_template('home')\n",
);
file("tests/test_render.py", "from render import render_template\n\ndef test_it():\n    render_template('x')\n");
file("src/busy.py", `def busy_helper():\n    pass\n${repeat(700, (at) => `\ndef user_${at}():\n    busy_helper()\n`)}`);

wiki("guide", `# The \`guide\`\n\n[[#Section 41]] [down](#section-40)\n\n${repeat(60, (at) => `## Section ${at}\n\nText. [[db/setup|link ${at}]]\n\n`)}`);
wiki("api/setup", "# API setup\n");
wiki("db/setup", "# Database setup\n");
wiki("db/readme", "# Readme\n\n[[setup]] [[guide#Section 40]] [[nowhere]] [the code](../../../src/render.py)\n");
wiki("script", `# Script\n\n\`\`\`py\n${repeat(2000, (at) => `# step ${at}\nprint(__name__, ${at === 1000 ? "kestrel" : at})\n`)}\`\`\`\n`);
wiki("table", `# Table\n\n| key | value |\n|---|---|\n${repeat(2000, (at) => `| row ${at} | ${at === 1000 ? "osprey" : at} |\n`)}`);
wiki("cookies", "---\nstatus: deprecated\nsuperseded_by: db/setup\nowner: ops\n---\n# Cookies\n\nAs specified.[^1]\n\n[^1]: RFC6265\n");
wiki("staging", `# Staging\n\nUse AKIA${"Q7ZT4MNB2XKD9RWP"}, and \`gone\` in \`src/render.py\`.\n`);

file("LICENSE", "Anyone may graft these trees.\n");
file("configure", "#!/bin/sh\n\n\necho checking the soil\n");
file("src/setup.py", "def configure():\n    return LICENSE\n");
wiki("pointers", "# Pointers\n\n[terms](../../LICENSE) [check](../../configure:4) [deep](../../src/busy.py#L900)\n");
wiki("flags", `# Flags\n\n${repeat(40, (at) => `${"x".repeat(at % 7)} \`sync --dry-run-only\` `)}\n`);

const server = await serve(sandbox);
after(async () => {
  await server.stop();
  sandbox.remove();
});

const shell = (command, cwd) => execFileSync("/bin/sh", ["-c", command], { cwd, env: sandbox.env });
const link = (page, name) => page.getByRole("link", { name, exact: true });

async function place(page) {
  await sees(page, "WebMCP is unavailable");
  return page.evaluate(() => ({ top: scrollY, focus: document.activeElement.textContent }));
}

async function isInSight(locator) {
  const { y } = await locator.boundingBox();
  return y >= 0 && y < locator.page().viewportSize().height;
}

describe("browsing", { timeout: 300_000 }, () => {
  const open = browserWith(sandbox, server);

  test("every caller's link shows its line, also at the top level and beside a namesake", async (t) => {
    const page = await open(t, "#/search?query=render_template");
    await page.locator(".call").first().waitFor();
    const places = await page.locator(".call .path").allTextContents();
    for (const line of [304, 306]) assert.ok(places.includes(`src/signup/auth.py:${line}`), `${places}`);
    for (const [at, text] of places.entries()) {
      await page.locator(".call a").nth(at).click();
      const target = page.locator(".card", { hasText: text.split(":")[0] }).locator(".line.target");
      assert.equal(await target.getAttribute("data-number"), text.split(":")[1]);
      assert.ok(await isInSight(target), text);
      await page.goBack();
      await page.locator(".line.target").waitFor({ state: "detached" });
    }
  });

  test("Back and a reload return to the same place and focus, in a page and in a result", async (t) => {
    for (const [route, name] of [
      ["#/page?name=guide", "link 50"],
      ["#/search?query=busy_helper", "and more"],
    ]) {
      const page = await open(t, route, { viewport: { width: 700, height: 300 } });
      await link(page, name).focus();
      const before = await place(page);
      assert.ok(before.top > 100, route);
      await page.keyboard.press("Enter");
      await link(page, name).waitFor({ state: "detached" });
      // The lines above the view grow when `about` is answered, which may be before or after it is drawn.
      const answerLate = (request) => link(page, name).waitFor().then(() => request.continue());
      const reloadSlowly = () => page.route("**/api/about", answerLate).then(() => page.reload());
      for (const returns of [() => page.goBack(), () => page.reload(), reloadSlowly]) {
        await returns();
        await link(page, name).waitFor();
        const { top, focus } = await place(page);
        assert.equal(focus, before.focus);
        // The browser rounds each scroll to a whole pixel. The lines grow by more than ten.
        assert.ok(Math.abs(top - before.top) < 5, `${route}: ${top}, was ${before.top}`);
      }
    }
  });

  test("the filter is in the address, and comes back with Back", async (t) => {
    const page = await open(t, "#/memory");
    await page.getByLabel("Filter").fill("setup");
    const copied = await page.evaluate(() => location.hash);
    await link(page, "API setup").click();
    await heading(page, "API setup");
    await page.goBack();
    for (const shown of [page, await open(t, copied)]) {
      await link(shown, "API setup").waitFor();
      assert.equal(await shown.getByLabel("Filter").inputValue(), "setup");
      assert.deepEqual(await shown.locator(".pages a").allTextContents(), ["API setup", "Database setup"]);
    }
  });

  test("the query is still there after a visit to Memory", async (t) => {
    const page = await open(t);
    await page.getByLabel("Query").fill("escape_name");
    await page.keyboard.press("Enter");
    await link(page, "Memory").click();
    await heading(page, "Memory");
    await link(page, "Search").click();
    await sees(page, "def escape_name");
    assert.equal(await page.getByLabel("Query").inputValue(), "escape_name");
  });

  test("a name leads to the page that agents get, a file to the code, and a missing page nowhere", async (t) => {
    const page = await open(t, "#/page?name=db/readme");
    assert.equal(await page.locator(".markdown .broken").textContent(), "nowhere");
    assert.equal(await link(page, "nowhere").count(), 0);
    await link(page, "the code").click();
    await sees(page, "def render_template");
    await page.goBack();
    await link(page, "setup").click();
    await heading(page, "Database setup");
  });

  test("a link to a heading lands on it, in each spelling", async (t) => {
    for (const [from, name, section] of [
      ["db/readme", "guide#Section 40", "Section 40"],
      ["guide", "down", "Section 40"],
      ["guide", "#Section 41", "Section 41"],
    ]) {
      const page = await open(t, `#/page?name=${from}`);
      await link(page, name).click();
      assert.equal(await page.locator(".target").textContent(), section);
      assert.ok(await isInSight(page.locator(".target")), name);
    }
  });

  test("a match deep in a code block is code, and one in a table is a row", async (t) => {
    const code = await open(t, "#/search?query=kestrel");
    assert.match(await code.locator(".markdown pre").textContent(), /# step 1000\nprint\(__name__, kestrel\)/);
    assert.equal(await code.locator(".markdown :is(h1, strong)").count(), 0);
    const table = await open(t, "#/search?query=osprey");
    await table.getByRole("row", { name: "row 1000 osprey" }).waitFor();
    assert.deepEqual(await table.locator("th").allTextContents(), ["key", "value"]);
    assert.ok((await table.getByRole("row").count()) < 10);
  });

  test("a page shows its status, successor, fields and footnotes", async (t) => {
    for (const route of ["#/search?query=cookies", "#/page?name=cookies"]) {
      const page = await open(t, route);
      for (const text of ["deprecated", "RFC6265", "No longer in force. See db/setup"]) await sees(page, text);
    }
    await sees(await open(t, "#/page?name=cookies"), "owner: ops");
  });

  test("the list has each status, finding and title, and a page what links to it", async (t) => {
    const page = await open(t, "#/memory");
    await sees(page, "missing symbol: gone in src/render.py");
    assert.equal(await page.locator("li", { hasText: "Cookies" }).locator(".tag").textContent(), "deprecated");
    assert.equal(await link(page, "The guide").locator("code").textContent(), "guide");
    await link(page, "Database setup").click();
    await heading(page, "Database setup");
    assert.deepEqual(await page.locator(".pages a").allTextContents(), ["Cookies", "Readme", "The guide"]);
  });

  test("a key is blanked on the page, and a path in backticks is a link", async (t) => {
    const page = await open(t, "#/page?name=staging");
    await sees(page, "Use [secret]");
    assert.doesNotMatch(await page.content(), /AKIA/);
    await link(page, "src/render.py").click();
    await sees(page, "def render_template");
  });

  test("an edit on disk shows on returning to the window, and a half-typed query stays", async (t) => {
    wiki("draft", "# Draft\n\nThe first wording.\n");
    const [page, search] = [await open(t, "#/page?name=draft"), await open(t, "#/search?query=wording")];
    for (const shown of [page, search]) await sees(shown, "The first wording.");
    await search.getByLabel("Query").fill("half typed");
    wiki("draft", "# Draft\n\nThe second wording.\n");
    for (const shown of [page, search]) {
      // A browser without a screen has no window to leave.
      await shown.evaluate(() => dispatchEvent(new Event("focus")));
      await sees(shown, "The second wording.");
    }
    assert.equal(await search.getByLabel("Query").inputValue(), "half typed");
  });

  test("an empty search shows the map, whose folders and files are links", async (t) => {
    const page = await open(t);
    await sees(page, "Keeps track of apple trees.");
    await link(page, "src/").click();
    await sees(page, "Parts of src");
    await link(page, "src/render.py").first().click();
    await sees(page, "def escape_name");
  });

  test("a symbol leads to its tests and its flow, and `and more` to every use", async (t) => {
    const page = await open(t, "#/search?query=render_template");
    await link(page, "tests").first().click();
    await page.getByRole("heading", { name: "tests/test_render.py" }).waitFor();
    await page.goBack();
    await page.getByRole("heading", { name: "src/render.py" }).waitFor();
    await link(page, "flow").first().click();
    await page.locator(".tree").getByRole("link", { name: "escape_name" }).waitFor();

    const busy = await open(t, "#/search?query=busy_helper");
    await link(busy, "and more").click();
    await sees(busy, "701 lines in all.");
    await link(busy, "Show the next").waitFor();
    const shown = await busy.locator(".uses .line").count();
    await link(busy, "Show the next").click();
    await busy.waitForURL(new RegExp(`offset=${shown}`));
    await sees(busy, `in user_${shown - 1}`);
  });

  test("the arguments that an answer advises have their fields", async (t) => {
    const page = await open(t, "#/search?query=render_template&mode=code");
    await page.getByRole("heading", { name: "src/render.py" }).waitFor();
    await page.getByText("Options").click();
    await page.getByLabel("projectPath").fill("tests");
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "tests/test_render.py" }).waitFor();
    assert.equal(await page.getByRole("heading", { name: "src/render.py" }).count(), 0);
  });

  test("a pasted report of 100,000 characters is searched with its lines, and survives a reload", async (t) => {
    const page = await open(t, "", { permissions: ["clipboard-read", "clipboard-write"] });
    const report = "escape_name fails\n".padEnd(99_999, "鷺 at start\n") + ".";
    await page.evaluate((text) => navigator.clipboard.writeText(text), report);
    await page.keyboard.press("Control+V");
    await page.keyboard.press("Enter");
    await sees(page, "def escape_name");
    await page.reload();
    await sees(page, "def escape_name");
    assert.equal(await page.getByLabel("Query").inputValue(), report);
  });

  test("a new question is not asked in the mode or the view that a link chose", async (t) => {
    const page = await open(t, "#/search?query=render_template");
    await link(page, "uses").first().click();
    await sees(page, "lines in all.");
    await page.getByLabel("Query").fill("when are releases cut");
    await page.keyboard.press("Enter");
    await link(page, "Cutting a release").waitFor();

    await page.getByRole("radio", { name: "Code" }).check();
    await page.getByLabel("Query").fill("escape_name");
    assert.ok(await page.getByRole("radio", { name: "Code" }).isChecked());
  });

  test("a link lands on a file with no extension, and on the line that it names", async (t) => {
    const map = await open(t);
    await link(map, "LICENSE").first().click();
    await sees(map, "Anyone may graft");
    const page = await open(t, "#/page?name=pointers");
    await link(page, "terms").click();
    await sees(page, "Anyone may graft");
    for (const [name, path, line] of [["check", "configure", "4"], ["deep", "src/busy.py", "900"]]) {
      await page.goBack();
      await link(page, name).click();
      const target = page.locator(".card", { has: link(page, path) }).locator(".line.target");
      assert.equal(await target.getAttribute("data-number"), line);
    }
  });

  test("the view and the place stay when the server has stopped, with a message", async (t) => {
    const doomed = await serve(sandbox);
    t.after(doomed.stop);
    const page = await open(t, "#/page?name=guide", { url: doomed.url });
    await link(page, "link 50").focus();
    const before = await place(page);
    await doomed.stop();
    await page.evaluate(() => dispatchEvent(new Event("focus")));
    const message = page.locator("main [role=alert]");
    assert.match(await message.textContent(), /lwc does not answer/);
    assert.ok(await isInSight(message));
    assert.deepEqual(await place(page), before);
  });

  test("the view stays when a link, a tab or a search finds the server stopped", async (t) => {
    const doomed = await serve(sandbox);
    t.after(doomed.stop);
    const page = await open(t, "#/page?name=guide", { url: doomed.url });
    const search = await open(t, "#/search?query=escape_name", { url: doomed.url });
    await sees(search, "def escape_name");
    await link(page, "link 50").focus();
    const before = await place(page);
    await doomed.stop();
    await page.keyboard.press("Enter");
    await sees(page, "lwc does not answer");
    assert.deepEqual(await place(page), before);
    await link(page, "Hosts").click();
    await page.waitForURL(/#\/page\?name=guide$/);
    await heading(page, "The guide");

    await search.getByLabel("Query").fill("another question");
    await search.keyboard.press("Enter");
    await sees(search, "lwc does not answer");
    await sees(search, "def escape_name");
    assert.equal(await search.getByLabel("Query").inputValue(), "another question");
  });

  test("after Back, a new question is asked as the form shows it", async (t) => {
    const page = await open(t, "#/search?query=render_template");
    await page.getByText("Options").click();
    await page.locator("[name=view]").selectOption("uses");
    await sees(page, "lines in all.");
    await page.getByLabel("Query").fill("escape_name");
    assert.equal(await page.locator("[name=view]").inputValue(), "uses");
    await page.goBack();
    await sees(page, "best first.");
    await page.getByLabel("Query").fill("escape_name");
    assert.equal(await page.locator("[name=view]").inputValue(), "");
    await page.keyboard.press("Enter");
    await page.waitForURL(/query=escape_name&mode=all$/);
  });

  test("`flow` lands on the flow, however long the code below it is", async (t) => {
    const page = await open(t, "#/search?query=render_template", { viewport: { width: 700, height: 300 } });
    await link(page, "flow").first().click();
    const flow = page.getByRole("heading", { name: "Flow" });
    await flow.waitFor();
    assert.equal(await page.evaluate(() => scrollY), 0);
    assert.equal(await page.locator(".target").count(), 0);
  });

  test("`stale` is no word of a title, and Back returns to a row past the first 500", async (t) => {
    for (let at = 100; at < 700; at++) sandbox.write(`home/bakery/.lwc/wiki/${at}.md`, `# Stale loaf ${at}\n`);
    sandbox.write("home/bakery/src/oven.py", "def bake():\n    pass\n");
    sandbox.write("home/bakery/.lwc/wiki/oven.md", "# Oven\n\nSee `gone` in `src/oven.py`.\n");
    const bakery = await serve(sandbox, sandbox.path("home/bakery"));
    t.after(bakery.stop);
    const page = await open(t, "#/memory?filter=stale", { url: bakery.url });
    await link(page, "Oven").waitFor();
    assert.deepEqual(await page.locator(".pages a").allTextContents(), ["Oven"]);

    await page.getByLabel("Filter").fill("loaf");
    await page.getByRole("button", { name: "Show the other 100 pages" }).click();
    await link(page, "Stale loaf 650").focus();
    const before = await place(page);
    await page.keyboard.press("Enter");
    await heading(page, "Stale loaf 650");
    await page.goBack();
    await link(page, "Stale loaf 650").waitFor();
    const { top, focus } = await place(page);
    assert.equal(focus, "Stale loaf 650");
    assert.ok(Math.abs(top - before.top) < 5, `${top}, was ${before.top}`);
  });

  test("the filter takes `stale`, a finding's file and words in any order, and every row is reached", async (t) => {
    const page = await open(t, "#/memory");
    for (const [filter, title] of [["stale", "Staging"], ["render.py", "Staging"], ["setup database", "Database setup"]]) {
      await page.getByLabel("Filter").fill(filter);
      await link(page, title).waitFor();
      assert.deepEqual(await page.locator(".pages a").allTextContents(), [title]);
    }

    for (let at = 100; at < 700; at++) sandbox.write(`home/many/.lwc/wiki/${at}.md`, `# Tree ${at}\n`);
    const many = await serve(sandbox, sandbox.path("home/many"));
    t.after(many.stop);
    const long = await open(t, "#/memory?filter=tree", { url: many.url });
    await long.getByRole("button", { name: "Show the other 100 pages" }).click();
    await link(long, "Tree 699").waitFor();
    await long.getByLabel("Filter").fill("698 tree");
    assert.deepEqual(await long.locator(".pages a").allTextContents(), ["Tree 698"]);
  });

  test("the focus follows a link, and memory can be skipped on the way to the code", async (t) => {
    const page = await open(t, "#/search?query=render_template");
    await page.locator(".call a").first().press("Enter");
    await page.locator(".line.target:focus").waitFor();

    const both = await open(t, "#/search?query=render");
    await both.getByRole("heading", { name: "Memory" }).waitFor();
    await both.getByText("Options").focus();
    for (const key of ["Tab", "Enter", "Tab"]) await both.keyboard.press(key);
    assert.equal(await both.locator("h3 a:focus").textContent(), "src/render.py");
  });

  test("Shift+Enter makes a new line in the question", async (t) => {
    const page = await open(t);
    await page.getByLabel("Query").fill("escape_name fails");
    await page.keyboard.press("Shift+Enter");
    await page.keyboard.type("on start\n");
    await sees(page, "def escape_name");
    assert.equal(await page.getByLabel("Query").inputValue(), "escape_name fails\non start");
  });

  test("a flag does not wrap in the middle", async (t) => {
    const page = await open(t, "#/page?name=flags", { viewport: { width: 400, height: 600 } });
    await heading(page, "Flags");
    const lines = await page.locator(".markdown").getByText("--dry-run-only").evaluateAll((flags) =>
      flags.map((flag) => {
        const range = document.createRange();
        range.selectNodeContents(flag);
        return range.getClientRects().length;
      }),
    );
    assert.deepEqual(lines, Array(40).fill(1));
  });

  test("a search on a suspended server ends in a message, and works again once it runs", async (t) => {
    const sleeper = await serve(sandbox);
    t.after(sleeper.stop);
    const page = await open(t, "", { url: sleeper.url });
    await sees(page, "Keeps track of apple trees.");
    sleeper.child.kill("SIGSTOP");
    await page.keyboard.type("escape_name\n");
    assert.match(await page.locator("main [role=alert]").textContent(), /not answered in 15 seconds/);
    sleeper.child.kill("SIGCONT");
    await page.keyboard.press("Enter");
    await sees(page, "def escape_name");
  });
});

describe("hosts", { timeout: 300_000 }, () => {
  const open = browserWith(sandbox, server);

  test("a click on Hosts shows a file that has gone, and the copied command mends it from anywhere", async (t) => {
    const project = sandbox.path("home/it's a $grove");
    fs.mkdirSync(`${project}/.git`, { recursive: true });
    shell("lwc agent install claude --location local", project);
    const elsewhere = await serve(sandbox, sandbox.home, "--path", project);
    t.after(elsewhere.stop);
    const page = await open(t, "#/hosts", { url: elsewhere.url, permissions: ["clipboard-read", "clipboard-write"] });
    await heading(page, "Hosts");
    assert.equal(await page.locator(".problem").count(), 0);

    const skill = `${project}/.claude/skills/using-lwc/SKILL.md`;
    fs.rmSync(skill);
    await link(page, "Hosts").click();
    const problem = page.locator(".problem", { hasText: "Claude Code" });
    await sees(problem, `Skill: missing ${skill}`);
    await problem.getByRole("button", { name: "Copy" }).first().click();
    await sees(problem, "Copied");
    shell(await page.evaluate(() => navigator.clipboard.readText()), sandbox.home);
    assert.ok(fs.existsSync(skill));
    await link(page, "Hosts").click();
    await problem.waitFor({ state: "detached" });
  });

  test("the row that was open is open after the list has changed", async (t) => {
    const page = await open(t, "#/hosts");
    const opened = page.locator("[aria-expanded=true]");
    await page.locator("[aria-expanded]").nth(3).click();
    const name = await opened.textContent();
    const first = await page.locator("[aria-expanded]").first().textContent();
    await page.route("**/api/status", async (request) => {
      const status = await (await request.fetch()).json();
      await request.fulfill({ json: { ...status, targets: status.targets.filter((it) => it.name !== first) } });
    });
    await link(page, "Hosts").click();
    await page.getByRole("button", { name: first, exact: true }).first().waitFor({ state: "detached" });
    assert.equal(await opened.textContent(), name);
  });

  test("the manifest's parts stand against the hosts, each with the reason why it is not installed", async (t) => {
    const project = sandbox.path("home/team");
    sandbox.write("home/team/tools/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys.\n---\nShip.\n");
    sandbox.write(
      "home/team/.lwc/agents.toml",
      `hosts = ["claude", "codex"]\nskills = ["tools/deploy"]\n[servers.db]\ncommand = "db"\nhosts = ["codex"]\n`,
    );
    const team = await serve(sandbox, project);
    t.after(team.stop);
    const page = await open(t, "#/hosts", { url: team.url });
    const table = page.getByRole("table", { name: "Manifest" });
    const cells = (part) => table.getByRole("row", { name: part }).getByRole("cell").allTextContents();
    await table.waitFor();
    assert.deepEqual(await table.getByRole("columnheader").allTextContents(), ["Part", "Claude Code", "Codex"]);
    assert.match((await cells("Server db")).join("|"), /absent.*other hosts.*\|.*missing.*lwc agent sync/);

    shell(await page.locator(".problem .step code").first().textContent(), sandbox.home);
    await link(page, "Hosts").click();
    await page.locator(".problem").first().waitFor({ state: "detached" });
    assert.deepEqual(await cells("Skill deploy"), ["●installed", "●installed"]);
  });
});
