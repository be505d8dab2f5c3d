//! The verdict on calls as agents write them, in a scratch project.

#[cfg(unix)]
mod against_bash;
mod lines;
mod rules;

use std::fs;

use tempfile::TempDir;

use super::*;

struct Project {
    home: TempDir,
    sets: Vec<RuleSet>,
}

impl Project {
    fn denying(rules: &[&str]) -> Self {
        let home = TempDir::new().unwrap();
        let base = home.path().join("project");
        for file in [".env", "api/.env", ".env.example", "README.md", "secrets/key", "infra/a.tf"] {
            fs::create_dir_all(base.join(file).parent().unwrap()).unwrap();
            fs::write(base.join(file), "").unwrap();
        }
        fs::create_dir(base.join(".git")).unwrap();
        let deny = rules.iter().map(|rule| Rule::parse(rule).unwrap()).collect();
        let policy = Policy { deny, ..Policy::default() };
        let own =
            RuleSet::of_the_guard(&[base.join(".lwc/policy.json"), base.join(".host/hooks.json")]);
        Self { home, sets: vec![RuleSet { policy, origin: "here".into(), base }, own] }
    }

    fn verdict(&self, call: Call) -> Verdict {
        let (folder, home) = (&self.sets[0].base, Some(self.home.path()));
        let session = Session { folder, home, ignores_case: false, disk: &RealDisk };
        verdict(&call.deeds(&session), &self.sets, &session)
    }

    fn word_for(&self, call: Call) -> &'static str {
        match self.verdict(call) {
            Verdict::Pass => "pass",
            Verdict::Stop { level, .. } => level.name(),
            Verdict::Unreadable(_) => "unreadable",
        }
    }

    /// Each line of `lines` is one for the shell, in which `⏎` is a line end.
    #[track_caller]
    fn assert_all(&self, expected: &str, syntax: Syntax, lines: &str) {
        let lines = lines.lines().map(|line| line.trim().replace('⏎', "\n"));
        let wrong: Vec<_> = lines
            .filter(|line| !line.is_empty())
            .map(|line| (self.word_for(Call::Shell(&line, syntax)), line))
            .filter(|(word, _)| *word != expected)
            .collect();
        assert!(wrong.is_empty(), "not `{expected}`: {wrong:#?}");
    }
}
