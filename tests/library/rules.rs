use crate::support::reference::{Grid, Table};
use crate::support::{Folder, for_seeds, random_table};
use rowlife::{Kernel, Rule, Run};

fn name(text: &str) -> String {
    text.parse::<Rule>().unwrap().to_string()
}

#[test]
fn every_circuit_is_right_on_all_512_neighbourhoods() {
    let all = Grid::new(3 * 512, 3, "dead", |x, y| ((x / 3) >> (8 - 3 * y - x % 3) & 1) as u8);
    for_seeds(80, |rng, folder| {
        let table = random_table(rng);
        let expected = all.step(&table);
        assert!((0..512).all(|cells| (expected.at(3 * cells + 1, 1) == 1) == table.0[cells as usize]));
        for kernel in Kernel::available() {
            folder.check(
                Run::new(folder.input(&all, &table)).generations(1).kernel(kernel).checkpoint_every(None),
                &expected,
            );
        }
    });
}

#[test]
fn all_spellings_have_one_name() {
    let life_map =
        "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";
    let spellings = [
        "B3/S23",
        "b3s23",
        "23/3",
        "S23/B3",
        "B3/23",
        "23/B3",
        "s32b3",
        " Life ",
        "B3/S2ceaikn3",
        "23/3/2",
        life_map,
    ];
    for text in spellings.into_iter().chain([&*format!("{life_map}=="), &*Table::life().text()]) {
        assert_eq!(text.parse::<Rule>().unwrap(), Rule::LIFE, "{text}");
    }
    let others = [
        ("B2", "B2/S"),
        ("/2", "B2/S"),
        ("Seeds", "B2/S"),
        ("DayAndNight", "B3678/S34678"),
        ("b2s34h", "B2/S34H"),
        ("013/2V", "B2/S013V"),
        ("B2cekin/S12", "B2-a/S12"),
    ];
    others.iter().for_each(|(text, canonical)| assert_eq!(name(text), *canonical));
}

#[test]
fn a_name_reads_back_as_its_rule() {
    for_seeds(200, |rng, _| {
        let rule: Rule = random_table(rng).text().parse().unwrap();
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
    });
}

#[test]
fn suffixes_count_only_their_neighbours() {
    for (text, mask) in [("B1/SV", 0b010_101_010), ("B1/SH", 0b110_101_011)] {
        let table =
            Table((0..512u32).map(|cells| cells & 16 == 0 && (cells & mask).count_ones() == 1).collect());
        assert_eq!(name(&table.text()), text);
    }
}

#[test]
fn a_bad_rule_is_pointed_at_and_other_families_are_named() {
    let error = |text: &str| text.parse::<Rule>().unwrap_err().to_string();
    assert!(error("B3/S29").ends_with("    B3/S29\n         ^"));
    #[rustfmt::skip]
    let causes = [
        ("B2z/S", "character 3"), ("B5/SV", "at most 4"), ("B3/B2", "one B"), ("B2-/S", "after `-`"), ("", "expected"),
        ("MAPAAAA", "86"), ("#.#", "512"), ("é", "character 1"), ("/2/3", "Generations"), ("B2/S/C3", "Generations"),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"), ("WireWorld", "more than two states"), ("B3/S23:T9", "`Input::size`"),
    ];
    causes.iter().for_each(|(text, cause)| assert!(error(text).contains(cause), "{text}: {}", error(text)));
}

#[test]
fn an_empty_universe_is_a_board_whose_background_follows_the_rule() {
    let (folder, strobe) = (Folder::new(), Table::counting(&[0], &[]));
    let nothing = Grid::new(3, 3, "grow", |_, _| 0);
    let report = folder.check(
        Run::new(folder.input(&nothing, &strobe)).generations(1_000_000_000_001),
        &nothing.after(&strobe, 1),
    );
    assert!(report.background && report.size.cells() == 0);
}
