//! This build against another, whose program is named by `ROWLIFE_BASELINE`.

use crate::ash::{describe, settled, tori, wide_runs};
use crate::compute::soup;
use crate::lab::{Lab, run};
use crate::rules::{RULES, fresh_soup};
use rowlife::Kernel;

fn compare(lab: &Lab, rounds: usize, line: String) {
    let program = std::env::var("ROWLIFE_BASELINE").expect("ROWLIFE_BASELINE names the other program");
    let theirs = line.replacen("rowlife", &shlex::try_quote(&program).expect("a path"), 1);
    let [ours, theirs] = lab.race(rounds, "", [line.clone(), theirs]);
    assert_eq!(ours.report()["digest"], theirs.report()["digest"], "{line}");
    println!("{:.2} times as fast: {line}: {}", ours.beats(&theirs), describe(&ours));
}

pub fn dense(lab: &Lab) {
    for (size, kernel) in
        [("64Ki", ""), ("1Mx8192", ""), ("64Kix8Ki", "--kernel avx2"), ("1Mx1024", "--kernel avx2")]
    {
        compare(lab, 3, soup(size, &format!("-n 256 -k 256 --threads 1 {kernel}")));
    }
    lab.run("rowlife new in.board --soup 0.5 --size 64Ki");
    for k in [1, 16] {
        compare(lab, 9, run(&format!("in.board -n {k} -k {k} --threads 1")));
    }
}

pub fn ash(lab: &Lab) {
    tori().into_iter().for_each(|line| compare(lab, 3, line));
}

pub fn wide(lab: &Lab) {
    for (rounds, line) in wide_runs() {
        compare(lab, rounds, line);
    }
}

pub fn settled_ash(lab: &Lab) {
    settled(lab).into_iter().for_each(|line| compare(lab, 3, line));
}

pub fn rules(lab: &Lab) {
    for kernel in Kernel::available() {
        RULES.iter().for_each(|rule| compare(lab, 3, fresh_soup(rule, kernel)));
    }
}
