//! Picks the fewest files that give one text to each of several readers, once. Files are numbers
//! here, and nothing is read or written.

/// Files that several readers know of are tried in every combination, up to this many. Of more,
/// those with the fewest readers are picked one reader at a time. That still reaches every reader,
/// and can cost a copy too many, of which `install` warns where a host would read both.
const MAX_SHARED: usize = 12;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FileFacts {
    /// It is there whatever is picked.
    pub exists: bool,
    /// It has the text whatever is picked, as the text's own source does.
    pub has_text: bool,
    /// It has our copy now, so picking it moves nothing.
    pub has_copy: bool,
    /// Most hosts read it, so a host that is added later is unlikely to move it.
    pub is_common: bool,
}

/// One program of a host, with the files that it knows of.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reader {
    /// Best first.
    pub ways: Vec<Way>,
    pub keeps_one: bool,
}

/// A file that a reader knows of.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Way {
    pub file: usize,
    pub hidden_by: Vec<usize>,
    pub is_reliable: bool,
    /// It is read only once something else has been written for this reader.
    pub needs_more: bool,
}

/// The gravest first.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    unreached: usize,
    hidden_files: usize,
    doubles: usize,
    writes: usize,
    moves: usize,
    ranks: usize,
}

/// For each reader, the index of the way by which it gets the text.
pub fn pick(readers: &[Reader], files: &[FileFacts]) -> Vec<Option<usize>> {
    let mut is_shared = vec![false; files.len()];
    let shared = shared_files(readers, files);
    shared.iter().for_each(|file| is_shared[*file] = true);
    let combination = |mask: usize| {
        let mut trial = Trial { files, is_picked: vec![false; files.len()] };
        for (bit, file) in shared.iter().enumerate() {
            trial.is_picked[*file] = mask >> bit & 1 == 1;
        }
        let ways: Vec<_> = readers.iter().map(|reader| trial.serve(reader, &is_shared)).collect();
        Some((trial.cost(readers, &ways)?, ways))
    };
    let best = (0..1 << shared.len()).filter_map(combination).min_by(|a, b| a.0.cmp(&b.0));
    best.map(|(_, ways)| ways).unwrap_or_default()
}

fn shared_files(readers: &[Reader], files: &[FileFacts]) -> Vec<usize> {
    let (mut known_to, mut is_usable) = (vec![Vec::new(); files.len()], vec![false; files.len()]);
    for (index, reader) in readers.iter().enumerate() {
        for way in &reader.ways {
            is_usable[way.file] |= way.is_reliable;
            for file in way.hidden_by.iter().chain([&way.file]) {
                if known_to[*file].last() != Some(&index) {
                    known_to[*file].push(index);
                }
            }
        }
    }
    let is_shared =
        |file: &usize| is_usable[*file] && known_to[*file].len() > 1 && !files[*file].has_text;
    let mut shared: Vec<_> = (0..files.len()).filter(is_shared).collect();
    shared.sort_by_key(|file| std::cmp::Reverse(known_to[*file].len()));
    shared.truncate(MAX_SHARED);
    shared.sort();
    shared
}

struct Trial<'a> {
    files: &'a [FileFacts],
    is_picked: Vec<bool>,
}

impl Trial<'_> {
    fn has_text(&self, file: usize) -> bool {
        self.is_picked[file] || self.files[file].has_text
    }

    fn is_visible(&self, way: &Way) -> bool {
        !way.hidden_by.iter().any(|file| self.files[*file].exists || self.has_text(*file))
    }

    /// A file that the reader read before, and no longer would.
    fn is_newly_hidden(&self, way: &Way) -> bool {
        let was_visible = !way.hidden_by.iter().any(|file| self.files[*file].exists);
        self.files[way.file].exists && was_visible && !self.is_visible(way)
    }

    /// By a file that has the text already; else by the best that concerns this reader alone.
    fn serve(&mut self, reader: &Reader, is_shared: &[bool]) -> Option<usize> {
        let open = || {
            reader
                .ways
                .iter()
                .enumerate()
                .filter(|(_, way)| way.is_reliable && self.is_visible(way))
        };
        let served = open().filter(|(_, way)| self.has_text(way.file) && !way.needs_more);
        if let Some((rank, _)) = served.min_by_key(|(_, way)| !self.files[way.file].has_text) {
            return Some(rank);
        }
        let hides = |file: usize| {
            let mut others = reader
                .ways
                .iter()
                .filter(|way| self.files[way.file].exists && self.is_visible(way));
            others.any(|way| way.hidden_by.contains(&file))
        };
        let own = open().filter(|(_, way)| !is_shared[way.file] || self.has_text(way.file));
        let (rank, way) = own.min_by_key(|(_, way)| {
            let FileFacts { has_copy, is_common, .. } = self.files[way.file];
            (hides(way.file), !has_copy || way.needs_more, !is_common || way.needs_more)
        })?;
        self.is_picked[way.file] |= !self.files[way.file].has_text;
        Some(rank)
    }

    /// `None` if a picked file serves nobody.
    fn cost(&self, readers: &[Reader], ranks: &[Option<usize>]) -> Option<Cost> {
        let (mut cost, mut is_used) = (Cost::default(), vec![false; self.files.len()]);
        for (reader, rank) in readers.iter().zip(ranks) {
            cost.hidden_files += reader.ways.iter().filter(|way| self.is_newly_hidden(way)).count();
            let Some(rank) = rank.filter(|rank| self.is_visible(&reader.ways[*rank])) else {
                cost.unreached += 1;
                continue;
            };
            let taken = &reader.ways[rank];
            let is_double = |way: &&Way| {
                way.file != taken.file
                    && !way.needs_more
                    && self.has_text(way.file)
                    && self.is_visible(way)
            };
            cost.doubles +=
                if reader.keeps_one { 0 } else { reader.ways.iter().filter(is_double).count() };
            cost.writes += usize::from(taken.needs_more);
            cost.ranks += if self.files[taken.file].is_common { 0 } else { rank + 1 };
            is_used[taken.file] = true;
        }
        for file in (0..self.files.len()).filter(|file| self.is_picked[*file]) {
            if !is_used[file] {
                return None;
            }
            cost.writes += 1;
            cost.moves += usize::from(!self.files[file].has_copy);
        }
        Some(cost)
    }
}

#[test]
fn with_more_shared_files_than_are_tried_the_one_that_all_read_still_wins() {
    let way = |file| Way { file, hidden_by: Vec::new(), is_reliable: true, needs_more: false };
    let common = MAX_SHARED + 1;
    let reader = |number| Reader { ways: vec![way(number / 2), way(common)], keeps_one: false };
    let readers: Vec<_> = (0..2 * common).map(reader).collect();
    let ranks = pick(&readers, &vec![FileFacts::default(); common + 1]);
    assert_eq!(ranks, vec![Some(1); readers.len()]);
}
