//! The help and the summaries, word for word. `SNAPSHOTS=overwrite cargo test help` accepts a change.

use crate::support::{Folder, data};
use snapbox::{Data, assert_data_eq, str};

#[test]
fn the_help_of_every_subcommand_is_as_it_was_written() {
    let names = "new run ensemble convert info verify census diff plan bench show render view plot completions manual";
    let help = Folder::new().run(&format!(
        "export COLUMNS=100; rowlife --help; for name in {names}; do echo; rowlife $name --help; done"
    ));
    assert_data_eq!(help, Data::read_from(&data("help.txt"), None).raw());
}

#[test]
fn a_run_is_summarised() {
    let folder = Folder::new();
    folder.write("blinker.rle", "3o!");
    assert_data_eq!(
        folder.run("rowlife run blinker.rle --size 10 -n 9 -k 4 --threads 1 --kernel portable"),
        str![[r#"
size        10x10
generation  9
rule        B3/S23
edges       dead
population  3 (density 0.030000)
digest      [..]
work        3 passes of k = 4, on 1 thread with portable; [..]% of it was halo
time        [..], at [..]cell updates/s
            waiting to read [..], decoding [..], computing [..], encoding [..], waiting to write [..]
i/o         [..]B read, [..]B written
memory      [..] MiB at the peak

"#]]
    );
}

#[test]
fn a_census_is_summarised() {
    assert_data_eq!(
        Folder::new().run(
            "rowlife census --soup 0 --size 50 --paste xs4_33@5,5 --paste xs4_33@5,20 --paste xp2_7@30,30"
        ),
        str![[r#"
apgcode  name     kind        period  count  share    example
xs4_33   block    still life       1      2  66.7%    5,5,2x2
xp2_7    blinker  oscillator       2      1  33.3%  30,30,1x3

generation       0
rule             B3/S23
objects          3
kinds            2
population       11
unsettled cells  0

"#]]
    );
}
