//! The census's names, against Stephen Silver's Life Lexicon, which comes with Golly.

use crate::support::Folder;
use std::collections::BTreeSet;

/// Objects that LifeWiki, which the census follows, calls otherwise: its name, and the Lexicon's.
const OTHER_NAMES: [(&str, &str); 16] = [
    ("half-bakery", "bi-loaf"),
    ("eater 1", "eater1"),
    ("boat tie ship", "ship tie boat"),
    ("very long ship", "long long ship"),
    ("very long boat", "long long boat"),
    ("mirrored table", "table on table"),
    ("beehive on dock", "beehive and dock"),
    ("cis-mirrored bun", "cis-mirrored R-bee"),
    ("block on dock", "block and dock"),
    ("twin hat", "twinhat"),
    ("cis-mirrored bookend", "bookends"),
    ("octagon 2", "octagon II"),
    ("figure eight", "figure-8"),
    ("lightweight spaceship", "LWSS"),
    ("middleweight spaceship", "MWSS"),
    ("heavyweight spaceship", "HWSS"),
];

/// The name and the first picture of each entry that has one.
fn entries() -> Vec<(String, String)> {
    let pages = Folder::new().run("cat /usr/share/golly/Help/Lexicon/lex_*.htm");
    let between = |text: &str, start, end| Some(text.split_once(start)?.1.split_once(end)?.0.to_owned());
    let entry = |text| Some((between(text, "<b>", "</b>")?, between(text, "lexpatt:\">", "</a>")?));
    pages.split("<p><a name=").skip(1).filter_map(entry).collect()
}

#[test]
#[ignore = "needs Debian's golly"]
fn the_lexicon_has_each_object_under_the_name_that_the_census_gives_it() {
    let folder = Folder::new();
    let mut given = BTreeSet::new();
    let mut confirmed = BTreeSet::new();
    // Some pictures are diagrams, with letters in them.
    let is_small_pattern = |picture: &str| picture.len() < 400 && picture.chars().all(|c| ".O\n".contains(c));
    for (title, picture) in entries().into_iter().filter(|(_, picture)| is_small_pattern(picture)) {
        let input = rowlife::Input::file(folder.write("a.cells", format!("!{picture}")));
        let census = rowlife::Run::new(input).census(64).unwrap();
        let [object] = &census.objects[..] else { continue };
        let Some(name) = object.name.filter(|_| object.count == 1 && census.unsettled_cells == 0) else {
            continue;
        };
        given.insert(name);
        if title == name || OTHER_NAMES.contains(&(name, &title)) {
            confirmed.insert(name);
        }
    }
    assert_eq!(given, confirmed);
    // The Lexicon draws all but the two queen bee shuttles alone.
    let all = include_str!("../../src/observe/census/names.rs").matches("(\"x").count();
    assert_eq!(confirmed.len(), all - 2);
}
