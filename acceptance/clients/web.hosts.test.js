// The hosts view of a team's project: its packages, each problem once, the policy and the audit.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { after, describe, test } from "node:test";

import { browserWith, heading, sees, serve } from "./browser.js";
import { Sandbox } from "./sandbox.js";

const MANIFEST = 'hosts = ["claude", "codex"]\n[servers.db]\ncommand = "db"\n';
const FOUR_HOSTS = 'hosts = ["claude", "codex", "cursor", "opencode"]\n';
const COMMIT = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm A";

const sandbox = new Sandbox();
fs.symlinkSync("/usr/bin/git", sandbox.path("bin/git"));
after(() => sandbox.remove());

function run(folder, line) {
  const options = { cwd: sandbox.path(`home/${folder}`), env: sandbox.env, encoding: "utf8" };
  return spawnSync("/bin/sh", ["-c", line], options);
}

const skill = (name) => `---\nname: ${name}\ndescription: Does ${name}.\n---\n`;
const read = (name) => fs.readFileSync(sandbox.path(`home/${name}`), "utf8");
const cells = (page, table, row) =>
  page.getByRole("table", { name: table }).getByRole("row", { name: row }).getByRole("cell").allTextContents();

/** Commits the files as the package `acme/NAME`, and gives the commit. */
function publish(name, files) {
  for (const [path, text] of Object.entries(files)) sandbox.write(`home/${name}/${path}`, text);
  const known = `git config --global "url.file://$PWD.insteadOf" https://github.com/acme/${name}`;
  return run(name, `${COMMIT} && ${known} && git rev-parse HEAD`).stdout.trim();
}

/** Runs the one command of the one card, in the home folder, and waits for the card to go. */
async function followTheCard(page) {
  assert.equal(await page.locator(".problem").count(), 1);
  const { status, stderr } = run("", await page.locator(".problem .step code").textContent());
  assert.equal(status, 0, stderr);
  await page.getByRole("link", { name: "Hosts" }).click();
  await page.locator(".problem").first().waitFor({ state: "detached" });
}

describe("a team's hosts", { timeout: 300_000 }, () => {
  const open = browserWith(sandbox);

  /** Syncs a new project, lets `then` change it, and opens its hosts. */
  async function hostsOf(t, name, manifest, then = "") {
    sandbox.write(`home/${name}/.lwc/agents.toml`, manifest);
    run(name, "lwc agent sync");
    const { status, stderr } = run(name, then);
    assert.equal(status, 0, stderr);
    const server = await serve(sandbox, sandbox.path(`home/${name}`));
    t.after(server.stop);
    const page = await open(t, "#/hosts", { url: server.url });
    await heading(page, "Hosts");
    return page;
  }

  test("a package stands over its parts with its commit and what was left out", async (t) => {
    const commit = publish("tools", {
      "skills/deploy/SKILL.md": skill("deploy"),
      "skills/eager/SKILL.md": `${skill("eager")}!\`date\`\n`,
    });
    const page = await hostsOf(t, "pinned", MANIFEST, "lwc agent add acme/tools");
    const group = page.getByRole("rowgroup").filter({ hasText: "acme/tools" });
    assert.match(await group.textContent(), new RegExp(`^tools${commit.slice(0, 7)}.*eager.*Skill deploy●installed●installed$`));
  });

  test("a manifest that does not parse is said once, and no part is called outdated", async (t) => {
    const page = await hostsOf(t, "unparsed", MANIFEST, "echo '[[' >> .lwc/agents.toml");
    assert.equal(await page.getByText("agents.toml, line 4").count(), 1);
    assert.equal(await page.locator(".problem").count(), 1);
    assert.match(await page.locator(".problem .step code").textContent(), /lwc agent sync$/);
    assert.equal(await page.getByText("Server db").count(), 0);
  });

  test("a broken lock is one card, whose command writes it anew", async (t) => {
    const page = await hostsOf(t, "corrupt", MANIFEST, "echo '%%%' >> .lwc/agents.lock");
    assert.equal(await page.locator(".problem").count(), 1);
    await sees(page, "the lock is corrupt");
    fs.rmSync(sandbox.path("home/corrupt/.lwc/agents.lock"));
    run("", await page.locator(".problem .step code").last().textContent());
    assert.ok(fs.existsSync(sandbox.path("home/corrupt/.lwc/agents.lock")));
  });

  test("a host that only shares another's files is not installed", async (t) => {
    const page = await hostsOf(t, "sharing", MANIFEST);
    const row = (name) => page.getByRole("table", { name: "This project", exact: true }).getByRole("row", { name });
    assert.match(await row("Codex").textContent(), /installed/);
    assert.doesNotMatch(await row("OpenCode").textContent(), /installed/);
  });

  test("a server that one host cannot take is to mend", async (t) => {
    const page = await hostsOf(t, "lacking", `${MANIFEST}[servers.feed]\nurl = "https://feed.example"\ntransport = "sse"\n`);
    await sees(page, "To mend");
    assert.match(await page.locator(".problem").textContent(), /^Codex.*Server feed: left out\..*sse/);
  });

  test("each line that `uses` lists in a committed package's copies can be opened", async (t) => {
    publish("stack", { "skills/stack/SKILL.md": `${skill("stack")}Then push.\n`, "skills/stack/go.py": "def go(s):\n    s.push(1)\n" });
    const page = await hostsOf(t, "copies", MANIFEST, `lwc agent add acme/stack && ${COMMIT}`);
    await page.evaluate(() => (location.hash = "#/search?query=push&view=uses"));
    await sees(page, "4 lines in all.");
    for (let at = 0; at < 4; at++) {
      const use = page.locator(".uses .line").nth(at);
      const [line, text] = [await use.getAttribute("data-number"), await use.locator("a").textContent()];
      await use.locator("a").click();
      assert.equal((await page.locator(`.line.target[data-number="${line}"]`).textContent()).trim(), text);
      await page.goBack();
    }
  });

  test("the card of a damaged lock brings back the same pins in one step", async (t) => {
    const commit = publish("moving", { "skills/move/SKILL.md": skill("move") });
    const page = await hostsOf(t, "damaged", FOUR_HOSTS, `lwc agent add acme/moving && ${COMMIT}`);
    publish("moving", { "skills/move/SKILL.md": `${skill("move")}Later.\n` });
    const lock = read("damaged/.lwc/agents.lock");
    for (const damaged of [
      `${lock}%%%\n`,
      lock.replace(commit, commit.slice(0, 20)),
      lock.replace(/^package moving .*\n/m, "<<<<<<< ours\n$&=======\n$&>>>>>>> theirs\n"),
    ]) {
      sandbox.write("home/damaged/.lwc/agents.lock", damaged);
      await page.getByRole("link", { name: "Hosts" }).click();
      await sees(page.locator(".problem"), /lock is corrupt|lock has conflict markers/);
      await followTheCard(page);
      assert.equal(read("damaged/.lwc/agents.lock"), lock);
    }
  });

  test("a package that the lock lacks is not fetched yet, and is no Skill", async (t) => {
    publish("later", { "skills/wait/SKILL.md": skill("wait") });
    const named = `printf '[packages.later]\\ngit = "https://github.com/acme/later"\\n' >> .lwc/agents.toml`;
    const page = await hostsOf(t, "unfetched", MANIFEST, named);
    await sees(page.locator(".problem"), "Package later: not fetched yet");
    assert.equal(await page.getByText("Skill later").count(), 0);
    await followTheCard(page);
    assert.deepEqual(await cells(page, "Manifest", "Skill wait"), ["●installed", "●installed"]);
  });

  test("a deleted file is one card, which names that file alone", async (t) => {
    sandbox.write("home/deleted/tools/deploy/SKILL.md", skill("deploy"));
    for (let at = 0; at < 10; at++) sandbox.write(`home/deleted/tools/deploy/step${at}.md`, "Go.\n");
    sandbox.write("home/deleted/team.md", "Be brief.\n");
    const team = await hostsOf(t, "deleted", `${FOUR_HOSTS}skills = ["tools/deploy"]\ninstructions = ["team.md"]\n`);

    fs.mkdirSync(sandbox.path("home/plain/.git"), { recursive: true });
    run("plain", "lwc agent install codex cursor opencode pi --location local");
    const server = await serve(sandbox, sandbox.path("home/plain"));
    t.after(server.stop);
    const plain = await open(t, "#/hosts", { url: server.url });

    for (const [page, name] of [[team, "deleted/AGENTS.md"], [team, "deleted/.claude/skills/deploy/step3.md"], [plain, "plain/AGENTS.md"]]) {
      const file = sandbox.path(`home/${name}`);
      fs.rmSync(file);
      await page.getByRole("link", { name: "Hosts" }).click();
      await sees(page, "To mend");
      assert.deepEqual(await page.locator(".problem .path").allTextContents(), [` ${file}`]);
      await followTheCard(page);
      assert.ok(fs.existsSync(file));
    }
  });

  test("a server that is switched off is off in every host, and nothing to mend", async (t) => {
    const page = await hostsOf(t, "off", `${MANIFEST}enabled = false\n`);
    assert.deepEqual(await cells(page, "Manifest", "Server db"), Array(2).fill("◌offThe manifest says enabled = false."));
    assert.equal(await page.locator(".problem").count(), 0);
  });

  test("the headings of a long or narrow table of parts stay in view", async (t) => {
    for (let at = 10; at < 70; at++) sandbox.write(`home/long/tools/s${at}/SKILL.md`, skill(`s${at}`));
    const page = await hostsOf(t, "long", `${FOUR_HOSTS}skills = ["tools/*"]\n`);
    const table = page.getByRole("table", { name: "Manifest" });
    const isOnTop = (cell) => {
      const { x, y, width, height } = cell.getBoundingClientRect();
      return cell.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    };
    for (const width of [1200, 360]) {
      await page.setViewportSize({ width, height: 500 });
      await page.locator(width < 500 ? ".scrolls" : ".matrix:not(.scrolls)").first().waitFor();
      const row = table.getByRole("row", { name: "Skill s60" });
      await row.getByRole("cell").last().evaluate((cell) => cell.scrollIntoView({ block: "center", inline: "end" }));
      assert.ok(await row.getByRole("rowheader").evaluate(isOnTop), `the part at ${width}`);
      assert.ok(await table.getByRole("columnheader").last().evaluate(isOnTop), `the host at ${width}`);
    }
  });

  test("the policy stands against the hosts, as `lwc agent policy` has it, and a rule stays text", async (t) => {
    const manifest = `hosts = ["claude", "zed"]\n[policy]\ndeny = ["Bash(git push *)", "Bash(echo '<img src=x>')"]\n`;
    const page = await hostsOf(t, "guarded", manifest);
    assert.deepEqual(await cells(page, "Policy", "git push"), ["●guard and own rule", "!unguarded"]);
    await sees(page, "<img src=x>");
    assert.equal(await page.locator("main img").count(), 0);

    sandbox.write("home/guarded/.lwc/agents.toml", `${manifest}ask = ["Bash(rm *)"]\n`);
    await page.getByRole("link", { name: "Hosts" }).click();
    await sees(page, "Not in force yet");
    assert.deepEqual(await cells(page, "Policy", "git push"), ["●guard", "!unguarded"]);
    assert.equal(await page.getByText("Bash(rm *)").count(), 0);

    sandbox.write("home/guarded/.lwc/policy.json", "{");
    await page.getByRole("link", { name: "Hosts" }).click();
    await sees(page.locator("h2:text-is('Policy') + .failure"), "policy.json");
    await sees(page, "This project");
  });

  test("the audit's findings and each host's cost are those of `lwc agent audit`", async (t) => {
    const servers = { "<img src=x>": { command: "npx", args: ["-y", "gh-server@latest"] } };
    sandbox.write("home/audited/.mcp.json", JSON.stringify({ mcpServers: servers }));
    sandbox.write("home/audited/CLAUDE.md", "Be brief.\u{e0041}\u{e0042}\n");
    const page = await hostsOf(t, "audited", MANIFEST, COMMIT);
    const { findings, hosts } = JSON.parse(run("audited", "lwc agent audit --json").stdout);
    const checks = await page.locator(".audit .tag").allTextContents();
    assert.deepEqual(checks, findings.map(({ check }) => check));
    for (const check of ["hidden-text", "unpinned-server"]) assert.ok(checks.includes(check), `${checks}`);
    await sees(page.locator(".audit"), "<img src=x>");
    assert.equal(await page.locator("main img").count(), 0);
    const [tokens, largest] = await cells(page, "Cost", "Claude Code");
    assert.equal(tokens, hosts.find(({ id }) => id === "claude").context_tokens.toLocaleString("en"));
    assert.match(largest, /CLAUDE\.md \d+/);
  });

  test("a monorepo's folder has its own table", async (t) => {
    sandbox.write("home/mono/api/.lwc/agents.toml", '[servers.queue]\ncommand = "queue"\n');
    const page = await hostsOf(t, "mono", `folders = ["api"]\n${MANIFEST}`, "git init -q && lwc agent sync");
    assert.equal((await cells(page, "Manifest: folder api/", "Server queue")).length, 2);
    assert.deepEqual(await cells(page, "Manifest: this project", "Server db"), ["●installed", "●installed"]);
  });
});
