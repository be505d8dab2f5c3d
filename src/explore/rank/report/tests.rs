use std::collections::BTreeSet;
use std::time::Duration;

use super::table::SHARE;
use super::*;
use crate::code::Outlines;
use crate::common::NO_AGENT_FILES;
use crate::environment::{Environment, Os};
use crate::explore::corpus::{Cache, Parsing};
use crate::explore::deadline::Deadline;
use crate::explore::{Cancel, Workspace};

#[test]
fn every_weight_is_of_a_signal_and_every_signal_has_a_weight() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.py"), "def kestrel():\n    pass\n").unwrap();
    let environment = Environment::new(Os::Linux, folder.path().into(), [("", ""); 0]);
    let workspace =
        Workspace::new(&environment, &NO_AGENT_FILES, Some(folder.path()), &[]).unwrap();
    let deadline = Deadline::new(&Cancel::default(), Duration::from_secs(600));
    let scan = Cache::default().files(&workspace.projects(None).unwrap()[0], "", &deadline);
    let (outlines, query) = (Outlines::default(), Query::new("kestrel"));
    let parsing = Parsing::new(&outlines, &deadline);
    let code = Codebase::new(vec![scan], &NO_AGENT_FILES, &parsing, &deadline);
    let evidence = Evidence::new(&code, &query);
    let Signals { of_files, of_passages, .. } = Signals::new(&evidence, vec![0], &[], 1);

    let weights = weights::names();
    for (model, name) in &weights {
        let table = if *model == "passage" { &of_passages[0] } else { &of_files };
        assert!(
            table.signals.iter().any(|signal| signal.name == *name),
            "no signal {model} {name}"
        );
    }
    // One measure gives up to four signals, and is worth taking if any of them is used.
    let measure = |is_of_passage: bool, name: &str| {
        let own = name.trim_end_matches(SHARE);
        if is_of_passage { format!("passage.{own}") } else { own.into() }
    };
    let used: BTreeSet<String> =
        weights.iter().map(|(model, name)| measure(*model == "passage", name)).collect();
    let of_files = of_files.signals.iter().map(|signal| measure(false, &signal.name));
    let of_passages = of_passages[0].signals.iter().map(|signal| measure(true, &signal.name));
    let unused: BTreeSet<String> =
        of_files.chain(of_passages).filter(|name| !used.contains(name)).collect();
    assert_eq!(unused, BTreeSet::new());
}
