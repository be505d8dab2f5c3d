//! What is known of English words before any project is read.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::words::{self, Term};
use crate::text::is_among;

/// Words that say nothing of the subject.
pub const STOP_WORDS: &str = "a about also an and any are as at be been being but by can could did do \
    does doesn don for from has have how i if in instead into is isn it its just may me more my \
    no not of on only or our s should so some t than that the their them then there these they \
    this those to too us via was we were what when where which while who why will with would you";
/// Words that mostly say what is to be done, and only sometimes to what.
const WEAK_WORDS: &str = "add allow avoid better bug change code correct correctly ensure find fix \
    function handle implement implementation improve issue made make method new now prevent properly \
    refactor remove support update use using work";
/// Words of any bug report. Code seldom has them, so their rarity would pass for meaning.
const REPORT_WORDS: &str = "able above actual actually additional after again all already always \
    am anyone appear appreciate because before behavior behaviour believe below both cause com \
    consider could currently describe description desired different each either else etc even \
    example expect expected experience fail feature few fine first follow get github give go good \
    great guess happen happy hello help here hi hope however http https idea know last let like ll \
    look lot many maybe might minimal most much must need nice notice one org other out output \
    perhaps please possible pr probably problem produce propose provide quite rather re really \
    recent reason related report reproduce reproducible result run same say see seem since snippet \
    solution someone something steps still such suggest suppose sure take thank thanks thing \
    think though traceback try two understand unexpected up ve version very want way well without \
    workaround wrong www yes your";
/// Code shortens what people spell out.
const SHORT_FORMS: &str = "address:addr allocate:alloc application:app argument:arg \
    asynchronous:async attribute:attr authentication:auth authorization:auth buffer:buf \
    callback:cb certificate:cert character:char command:cmd configuration:config configure:config \
    connection:conn context:ctx database:db definition:def delete:del dependency:dep \
    destination:dest development:dev directory:dir document:doc environment:env error:err \
    execute:exec expression:expr extension:ext folder:dir format:fmt function:fn function:func \
    identifier:id index:idx information:info initialize:init initialization:init length:len \
    library:lib maximum:max memory:mem message:msg minimum:min number:num object:obj option:opt \
    package:pkg parameter:param position:pos previous:prev property:prop reference:ref \
    repository:repo request:req response:resp source:src specification:spec statistics:stats \
    string:str synchronous:sync temporary:temp temporary:tmp transaction:txn utility:util \
    variable:var windows:win";
const WEAK: f32 = 0.3;
pub const OTHER_FORM: f32 = 0.5;

/// What a word of a report counts for, from 0 to 1.
pub fn weight_in_report(term: Term) -> f32 {
    static WEIGHTS: LazyLock<FxHashMap<Term, f32>> = LazyLock::new(|| {
        let lists = [(REPORT_WORDS, WEAK), (WEAK_WORDS, WEAK), (STOP_WORDS, 0.0)];
        let weighted = lists.into_iter().flat_map(|(list, weight)| {
            list.split(' ').map(move |word| (words::stemmed(word), weight))
        });
        weighted.collect()
    });
    WEIGHTS.get(&term).copied().unwrap_or(1.0)
}

/// The same for a short query, where "output" or "version" is as likely the subject as any word.
pub fn weight_in_title(term: Term) -> f32 {
    let weight = weight_in_report(term);
    let is_weak = || WEAK_WORDS.split(' ').any(|weak| words::stemmed(weak) == term);
    if weight == WEAK && !is_weak() { 1.0 } else { weight }
}

/// Each long form with its short one.
pub static ABBREVIATIONS: LazyLock<Vec<(Term, Term)>> = LazyLock::new(|| {
    let pairs = SHORT_FORMS.split(' ').filter_map(|pair| pair.split_once(':'));
    pairs.map(|(long, short)| (words::stemmed(long), words::stemmed(short))).collect()
});

/// What a word counts for in a query of so many words, by its spelling as well as its stem.
pub fn weight(word: &str, word_count: usize) -> f32 {
    let is_one_character = word.chars().nth(1).is_none();
    if is_among(word, STOP_WORDS) {
        0.0
    } else if word_count > 1 && (is_one_character || weight_in_title(words::stemmed(word)) == WEAK)
    {
        WEAK
    } else {
        1.0
    }
}

/// The short forms of a word, or the long forms of a short one.
pub fn short_forms(term: Term) -> impl Iterator<Item = Term> {
    let pairs = ABBREVIATIONS.iter().flat_map(|&(long, short)| [(long, short), (short, long)]);
    pairs.filter(move |(own, _)| *own == term).map(|(_, other)| other)
}

/// Written as only code is: `snake_case`, `camelCase`.
pub fn is_compound(name: &str) -> bool {
    let has_hump =
        name.chars().skip(1).any(char::is_uppercase) && name.contains(char::is_lowercase);
    has_hump || name.contains('_')
}
