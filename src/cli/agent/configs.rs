//! What `--print-config` shows: each file with what belongs in it, and the steps to take by hand.

use super::report::HostReport;
use super::screen::{BOLD, PLAIN, Screen};

pub fn screen(hosts: &[HostReport]) -> Screen {
    let mut screen = Screen::default();
    for host in hosts {
        let Some(printouts) = &host.printouts else { continue };
        screen.gap();
        screen.line(BOLD, &host.title());
        for printout in printouts {
            let surfaces: Vec<_> = printout.surfaces.iter().map(|kind| kind.name()).collect();
            let how =
                if printout.is_whole_file { "the whole file" } else { "add to what is there" };
            screen.gap();
            screen.put(BOLD, &format!("==> {}", host.display(&printout.path)));
            screen.line(PLAIN, &format!(" ({}; {how})", surfaces.join(", ")));
            screen.put(PLAIN, &printout.text);
        }
        screen.steps("By hand:", &host.manual_steps());
    }
    screen
}
