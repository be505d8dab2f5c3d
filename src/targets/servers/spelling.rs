//! A server as the entries of one host's place.

use std::path::Path;
use std::rc::Rc;

use super::Servers;
use crate::package::builtin::Builtin;
use crate::package::{Content, PackageId};
use crate::targets::dialect::Inexpressible;
use crate::targets::keyed::{KeyedPlace, Spelling, Wanted};
use crate::targets::reading::Placement;

impl KeyedPlace for Servers {
    fn path(&self) -> &Path {
        &self.path
    }

    fn spell(&self, wanted: &Wanted) -> Result<Spelling, Inexpressible> {
        let (name, mut spelling) = (wanted.part.name.clone(), Spelling::default());
        let Content::Server(server) = wanted.part.content.clone() else { return Ok(spelling) };
        let in_file = |fragment| Placement { path: self.path.clone(), fragment };
        // lwc's own entry has the command that this host's install was given, and the host's own keys.
        if wanted.package == PackageId::LWC {
            let server = Builtin { command: &self.lwc, ..wanted.site.lwc }.server();
            spelling.entries.extend(self.own_entry(&name, &server).map(in_file));
            return Ok(spelling);
        }
        let place = self.shared_with(wanted.sharers.iter().filter_map(|it| it.servers.as_ref()));
        spelling.entries.push(in_file(place.entry(&name, &server)?));
        spelling.entries.extend(place.beside(&name, &server));
        spelling.recogniser = Some(Rc::new(move |entry| place.recognise(&name, &server, entry)));
        Ok(spelling)
    }
}
