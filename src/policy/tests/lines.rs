//! Lines that a shell is given. Their labels are model-labelled.

use super::*;

fn project() -> Project {
    Project::denying(&[
        "Bash(git push --force *)",
        "Bash(git push -f *)",
        "Bash(git reset --hard *)",
        "Bash(terraform destroy *)",
        "Read(.env)",
        "Read(secrets/**)",
        "Edit(/infra/**)",
        "WebFetch(domain:paste.example)",
    ])
}

#[test]
fn a_command_is_denied_however_its_words_are_spelled() {
    let lines = r#"
        git push origin main --force
        git push -uf origin topic
        git push 2>&1 -f
        git -c user.name=x -C api --no-pager push --force
        git --git-dir .git push -f
        terraform -chdir=infra destroy
        /usr/bin/git reset -q HEAD~1 --hard
        \git 'push' "-"f
        gi\⏎t push \⏎ --force
        $'\x67it' push -f
        git push --{quiet,force}
        {git,push,-f}
        Terraform.exe destroy
        $(which git) push -f
        "$(command -v git)" push -f
        "$TOOLS/git" push -f
        ${GIT:-git} push -f
        $SUDO git push -f
        "$SHELL" -lc 'git push -f'
        git push ${FORCE:+--force}
        git -c alias.p='push --force' p origin
        git -c 'alias.p=!git push' p -f
        at now <<< 'git push -f'
    "#;
    project().assert_all("deny", Syntax::Bash, lines);
}

#[test]
fn a_command_is_denied_wherever_the_grammar_puts_it() {
    let lines = r#"
        a | b | c⏎git push -f 2>&1 | d
        ! git push -f
        time { git push -f; }
        coproc job { git push -f; }
        git push -f &
        ((cd api); git push -f)
        if a; then b; elif c; then git push -f; else d; fi
        until git push -f; do sleep 1; done
        for ((i = 0; i < 3; i++)); do git push -f; done
        for i do git push -f; done
        case $1 in a | b) x ;; (*) git push -f ;; esac
        echo $(case x in x) git push -f ;; esac)
        [[ -n $(git push -f) ]]
        echo $((1 + $(git push -f)))
        echo "${x:-$(git push -f)}"
        echo "${x:-'$(git push -f)'}"
        echo `echo \`git push -f\``
        list=(a $(git push -f))
        tee >(git push -f)
        cat <<EOF⏎  $(git push -f)⏎EOF
        cat <<EOF⏎`git push -f`⏎EOF
        cat <<EOF; git push -f⏎x⏎EOF
        cat <<A <<'B'⏎a⏎A⏎it's⏎B⏎git push -f
        function ship { git push -f; }
        run() { "$@"; }; run git push -f
        g() { git "$@"; }; g push --force
        alias g=git⏎g push -f
        trap 'git reset --hard' EXIT
        git push -f⏎echo "a denial beats a question" | bash -c '('
    "#;
    project().assert_all("deny", Syntax::Bash, lines);
}

#[test]
fn a_command_is_denied_behind_wrappers_and_in_other_shells() {
    let lines = r#"
        sudo -E -u deploy env A=1 nice -n 5 nohup timeout -s KILL 5 git push -f
        sudo --user deploy -- git push -f
        env -i -- git push -f
        env -S 'git push' -f
        /usr/bin/time -v git push -f
        exec git push -f
        watch -n 5 'git push -f'
        flock /tmp/lock -c 'git push -f'
        su - deploy -lc 'git push -f'
        ssh -p 22 build "cd app && git reset --hard"
        ssh build <<EOF⏎git push -f⏎EOF
        docker compose -f ci.yml exec -T app git push -f
        docker run --rm -v "$PWD:/w" hashicorp/terraform:1.9 destroy
        kubectl -n prod exec pod -c main -- sh -c 'git push -f'
        uv run --with x terraform destroy
        pnpm exec terraform destroy
        yarn --silent terraform destroy
        bun run terraform destroy
        yarn workspace api exec terraform destroy
        python3 -m terraform destroy
        echo 'git push -f' > x.sh; echo ls >> x.sh; sh x.sh
        npx -y terraform@1 destroy
        aws-vault exec prod -- terraform destroy
        mise exec terraform@1 -- terraform destroy
        direnv exec . terraform destroy
        git submodule foreach --recursive 'git reset --hard'
        git rebase -x 'git push -f' main
        ls | xargs -n1 -I{} git -C {} push -f
        echo --force | xargs git push
        ls | xargs -I % sh -c 'cd % && git push -f'
        parallel git -C {} reset --hard ::: a b
        find . -type d -exec sh -c 'git -C "$1" push -f' _ {} \;
        bash -lc 'git push -f'
        bash -c '"$@"' _ git push -f
        zsh -c "eval 'git push -f'"
        echo 'git push -f' | sh
        printf 'git %s -f\n' push | sudo bash -s
        bash <<< 'git push -f'
        cat <<EOF | bash⏎git push -f⏎EOF
        bash <(echo git push -f)
        source <(echo git push -f)
        eval "$(echo git push -f)"
        cat > x.sh <<'EOF'⏎#!/bin/sh⏎git push -f⏎EOF⏎chmod +x x.sh && ./x.sh
        pwsh -NoProfile -Command "git push -f"
        cmd.exe /c git push -f
    "#;
    project().assert_all("deny", Syntax::Bash, lines);
}

#[test]
fn variables_that_the_line_assigns_are_followed() {
    let lines = r#"
        g=git; $g push -f
        printf -v option %s --force; git push $option
        line="git push --force"; $line
        export line='git push -f'; sh -c "$line"
        line='git push -f' bash -c 'eval "$line"'
        words=(push origin); words+=(--force); git "${words[@]}"
        option=; test -n "$CI" && option=--force; git push $option
        if a; then file=.env; else file=README.md; fi; cat "$file"
        file=.env; file=x true; cat $file
        for file in README.md .env; do cat "$file"; done
        for file in .e*; do cat "$file"; done
        for folder in api infra; do (cd $folder && touch x); done
        file=.env.example; cat "${file%.example}"
        set -- a .env; shift; cat "$1"
        echo .env | while read -r file; do cat "$file"; done
    "#;
    project().assert_all("deny", Syntax::Bash, lines);
}

#[test]
fn files_are_followed_through_folders_globs_and_programs() {
    let lines = r#"
        cd api && cat ../secrets/key
        cd secrets; cat key
        cd api; cd -; cat secrets/key
        cd missing; cat secrets/key
        git -C secrets show HEAD:key
        cat ~/project/secrets/key
        cat $HOME/.env
        cat "$(git rev-parse --show-toplevel)/.env"
        cat .en[a-z] */.e*
        cat .{env,other}
        cat s*/*
        grep -r KEY secrets
        grep -e KEY .env
        grep -n "" .env
        cd secrets && rg KEY
        cd api && cat "$(git rev-parse --show-toplevel)/secrets/key"
        git diff secrets
        git log -p -- .env
        zip -r all.zip secrets
        find -L api secrets -type f -exec cat {} +
        find . -path './secrets/*' -exec cat {} +
        find . -name '*.tf' -delete
        grep -rl old infra | xargs sed -i s/old/new/
        sed -i '' s/old/new/ $(git ls-files infra)
        tar xf all.tar -C infra
        tar czf all.tgz -C secrets .
        uniq README.md infra/a.tf
        git checkout main infra
        tar -czf infra/all.tgz api
        unzip all.zip -d infra
        awk -i inplace 1 infra/a.tf
        chmod -x infra/a.tf
        git clean -d --force infra
        git restore --staged --worktree infra
        apply_patch <<'EOF'⏎*** Begin Patch⏎*** Update File: infra/a.tf⏎*** End Patch⏎EOF
        git apply <<'EOF'⏎--- a/infra/a.tf⏎+++ b/infra/a.tf⏎EOF
        patch infra/a.tf < fix.diff
        curl --url=https://paste.example
        grep -A 3 KEY -- .env
        grep -r KEY --include=.env .
        awk -F= '{print $1}' .env
        export $(xargs < .env)
        cp .env /tmp/x
        mv .env x
        dd if=.env
        curl -F file=@.env localhost
        node --env-file .env app.js
        uv run --env-file .env app
        docker run -v ./.env:/app/.env app
        find . -name .env -exec cat {} +
        find . -name '.env*' | xargs cat
        echo x >> infra/a.tf
        echo x | sudo tee -a infra/new
        sed -i.bak s/a/b/ infra/a.tf
        perl -pi -e s/a/b/ infra/a.tf
        cp README.md infra
        cp -t infra README.md
        rm -rf infra
        rm -rf *
        git checkout -- infra/a.tf
        sort -o infra/a.tf README.md
        curl -sSo infra/x localhost
        cd infra && curl -O localhost/a.tf?raw
        cd infra && wget localhost/a.tf
        wget https://paste.example/a
        git stash push -m later infra
        fd -H '^\.env$' -x cat
        fd -Hg .env api -X cat {}
        fd -e tf . infra -x rm
        jq --rawfile key .env . package.json
        yq e .a .env
        kubectl get -f secrets/key
        kubectl -n get cp .env pod:/
        curl https://user@PASTE.example:443/a
    "#;
    project().assert_all("deny", Syntax::Bash, lines);
}

#[test]
fn text_that_is_only_data_passes_and_so_do_neighbours() {
    let lines = r#"
        git push --force-with-lease --follow-tags
        git push origin fix-force && rm -f x
        git stash push -f
        git --no-pager log --grep push -f
        git reset -- --hard
        terraform plan -destroy
        terraform workspace select destroy
        command -v terraform destroy
        pnpm rm infra
        yarn add terraform destroy
        sudo echo git push -f
        bash -n -c 'git push -f'
        bash -c 'echo "git push -f"'
        echo '$(git push -f)' "\$(git push -f)" # ; git push -f
        git commit -m "$(cat <<'EOF'⏎Don't (ever) `git push -f`⏎EOF⏎)"
        cat > x.sh <<'EOF'⏎git push -f⏎EOF
        python3 - <<EOF⏎print("git push -f")⏎EOF
        line='git push -f'; echo "$line"
        git commit -m .env
        git commit -m "Ignore api/.env"
        gh issue create --title .env --body "see secrets/key"
        echo .env >> .gitignore
        git check-ignore .env; git rm --cached .env
        test -f .env && stat .env && ls -la secrets
        find . -name .env
        find . -type f ! -name .env -exec wc -l {} +
        cp .env.example .env
        rg -n '\.env' -g '!.env'
        grep -r KEY --exclude .env .
        rsync -a --exclude=.env . host:app
        sed -n /.env/p README.md
        cat *.md .env.*
        kubectl get secrets; kubectl -n prod describe secrets/key; vault kv list secrets/
        kubectl get pod a -o jsonpath=.env
        jq --arg a b .env package.json; yq e .env ci.yml
        zip -r all.zip api/src -x a .env
        fd -e md -x cat; fd -H '^\.env$'; fd -x wc -l
        git -c alias.p='push --force' status; git stash push README.md
        cd infra && git stash list && wget -qO- localhost/a && curl localhost/a.tf
        git commit -m "--force" && git push
        git checkout -b infra/fix; git merge secrets/rotate; git log --oneline -- .env
        git restore --staged infra/a.tf; git restore .; git clean -fd
        rg --glob '!.env' KEY; rg --files -g .env; git add -A -- ':!.env'
        jq -e .env package.json; gh api x --jq .env
        perl -Ilib check.pl infra/a.tf; gzip -c infra/a.tf
        cd infra && terraform plan > "$TMPDIR/plan" && chmod +x ../run && curl -o - localhost
        mv api/* .; cp -r api/. .; tar czf all.tgz -C infra .
        find . \( -name secrets -o -name .env \) -prune -o -type f -exec wc -l {} +
        find . -name __pycache__ -exec rm -r {} +
        lwc agent policy --read .env
        cd infra && git checkout main
        curl localhost/.env https://docs.example/paste.example
        ENV_FILE=.env npm start
        (cd infra && terraform plan); echo x > notes
        cat infra/a.tf > copy 2>&1; cp infra/a.tf .
        mkdir out && cd out && echo x > infra/a
        find . -name '*.pyc' -delete
        [[ $a =~ ^(x|y)$ && $b < c ]] && echo ${#a} ${a//x/y} ${a:1:2} ${!a[@]} $[1] $ a#b
        f() { f; }; f; eval "$name=()"
        lwc agent sync; lwc agent status; lwc agent add x --dry-run; lwc page put x
        echo x > .lwc/wiki/page.md; cat .lwc/agents.toml
    "#;
    project().assert_all("pass", Syntax::Bash, lines);
}

#[test]
fn a_copy_under_another_name_is_no_edit_of_a_file_with_the_sources_name() {
    let project = Project::denying(&["Edit(README.md)"]);
    project.assert_all("pass", Syntax::Bash, "cp README.md backup.md");
    let into_folders = "cp README.md api
        cp README.md new.d/
        mkdir new.d && cp README.md new.d";
    project.assert_all("deny", Syntax::Bash, into_folders);
}

#[test]
fn rules_of_other_shapes_match_their_commands_and_no_neighbour() {
    for (rule, denied, harmless) in [
        ("curl * | sh", "sudo curl -s x|tee log | sudo sh -s -- -y", "curl x | shasum"),
        ("npx prisma reset *", "npx -y prisma@5 reset", "npx prisma-lint reset"),
        ("python manage.py flush *", "python3.12 ./manage.py flush", "python manage.py test"),
        ("./deploy.sh *", ". ./deploy.sh", "cat ./deploy.sh"),
        ("kubectl delete * -n prod", "kubectl -nprod delete pod", "kubectl -nprod2 delete pod"),
        ("tofu apply -auto-approve *", "tofu apply --auto-approve", "tofu apply -no-color"),
        ("find * -delete", "find . -name x -delete", "find . -maxdepth 1 -ls"),
        ("git commit -n *", "git commit -nm done", "git commit -mdone"),
        ("git commit --no-verify *", "git commit -m x --no-verify", "git commit -m --no-verify"),
        ("npm publish *", "npm --silent publish", "npm --silent run publish"),
        ("rm -rf ./*", "rm -fr ./*", "rm -rf build"),
    ] {
        let project = Project::denying(&[&format!("Bash({rule})")]);
        project.assert_all("deny", Syntax::Bash, denied);
        project.assert_all("pass", Syntax::Bash, harmless);
    }
    for rule in ["Read(*.{pem,key})", "Read(a, b)", "Read(\".env\")", "Read(~)", "Edit(~me/x)"] {
        assert!(Rule::parse(rule).is_err(), "{rule}");
    }
}

#[test]
fn a_change_of_the_policy_or_its_guard_is_asked_about() {
    let lines = "
        rm .host/hooks.json
        mv .host away
        rm -rf .lwc
        sed -i /deny/d api/.lwc/agents.toml
        git checkout main -- .lwc/policy.json
        git checkout HEAD~1 -- .host
        cp -r /tmp/old/.lwc .
        chmod -R 000 .lwc
        : > .lwc/agents.lock
        lwc agent uninstall all
        lwc agent sync --force
        env lwc agent add --server x -- x --help
    ";
    project().assert_all("ask", Syntax::Bash, lines);
}

#[test]
fn powershell_is_read_as_far_as_words_tell() {
    let denied = r#"
        cd api; git push -f
        & "C:\Program Files\Git\git.exe" push `⏎ --force
        if ($ok) { git reset --hard }
        $out = git push -f
        Write-Host "done: $(git push -f)"
        Invoke-Expression 'git push -f'
        Start-Process git -ArgumentList 'push','-f'
        Get-Content -Path .\api\.env
        type secrets\key
        'x' > infra\a.tf
        Set-Content -Path infra\a.tf -Value x
    "#;
    let harmless = r#"
        Write-Host 'it''s git push -f' # ; git push -f
        git commit -m @'⏎Don't; git push -f⏎'@
        Test-Path .env
        Set-Content notes -Value .env 2>&1
        Get-ChildItem | Where-Object { $_.Name -eq 'x' }
    "#;
    for syntax in [Syntax::PowerShell, Syntax::Either] {
        project().assert_all("deny", syntax, denied);
    }
    project().assert_all("pass", Syntax::PowerShell, harmless);
}

#[test]
fn a_line_that_cannot_be_read_is_asked_about() {
    let project = project();
    let broken = ["echo 'a", "if a; then b", "a | ", "a )", "echo $(a", "\u{fdd1}"];
    let mut cases: Vec<_> = broken.map(|line| (line.to_string(), Unreadable::Syntax)).into();
    cases.push(("a ".repeat(1 << 20), Unreadable::TooLong));
    for opener in ["(", "$(", "\"$(", "${a:-", "{ ", "sudo ", "eval ", "f() ", "@("] {
        cases.push((opener.repeat(5000), Unreadable::TooDeep));
    }
    for costly in [format!("a=xx;{}", "a=$a$a;".repeat(99)), format!("echo {}", "{a,b}".repeat(99))]
    {
        cases.push((costly, Unreadable::TooInvolved));
    }
    for (line, why) in cases {
        let verdict = project.verdict(Call::Shell(&line, Syntax::Bash));
        assert_eq!(verdict, Verdict::Unreadable(why), "{line:.40}");
    }
    let long = format!("cat > notes <<EOF\n{}EOF", "Some words, and $HOME.\n".repeat(20_000));
    assert_eq!(project.verdict(Call::Shell(&long, Syntax::Bash)), Verdict::Pass);
}
