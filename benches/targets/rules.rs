//! Other rules beside Life, on each kernel.

use crate::lab::{Lab, Timed, giga, median, number, run};
use rowlife::Kernel;

pub const RANDOM_TABLE: &str =
    "MAPdbFlIkpYt5HfavHYMD5hzcS7hsPRxCcQPDRMQYnrLx571dR+RG/OwqPYEXNhEOV4G8zOppZ2LmEWxunJLZm/NQ";

/// Life, and then rules of each kind.
pub const RULES: [&str; 8] =
    ["B3/S23", "B36/S23", "B3678/S34678", "B2/S34H", "B2/S013V", "B2-a/S12", "B3/S2-i34q", RANDOM_TABLE];

/// Runs the command that follows it with executable memory denied. It needs Linux 6.3 or later.
const DENYING: &str = "python3 -c 'import ctypes, os, sys; PR_SET_MDWE = 65; \
    assert ctypes.CDLL(None).prctl(PR_SET_MDWE, 1, 0, 0, 0) == 0; os.execvp(sys.argv[1], sys.argv[1:])'";

pub fn fresh_soup(rule: &str, kernel: Kernel) -> String {
    run(&format!("--soup 0.5 --size 32768x8192 -n 64 -k 64 --threads 1 --rule {rule} --kernel {kernel}"))
}

fn random_counts(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut digits = || ('0'..='8').filter(|_| rng.bool()).collect::<String>();
    format!("B{}/S{}", digits(), digits())
}

/// Returns the rate that each round reported. The runs are short, so the time that the command takes to start would
/// flatter a slow rule.
fn rates(timed: &Timed) -> impl Iterator<Item = f64> {
    timed.reports.iter().map(|report| number(report, "cell_updates_per_second"))
}

/// Prints the rate of each of the [`RULES`], and returns the shares of Life's rate for all that were timed.
fn print_shares(kernel: Kernel, timed: &[Timed]) -> Vec<f64> {
    let share = |other| median(rates(other).zip(rates(&timed[0])).map(|(other, life)| 100.0 * other / life));
    for (rule, timed) in RULES.iter().zip(timed) {
        println!("{kernel}, {rule:.12}: {}, {:.0}% of Life", giga(median(rates(timed))), share(timed));
    }
    timed.iter().map(share).collect()
}

pub fn compiled(lab: &Lab) {
    let rules: Vec<String> = RULES.map(String::from).into_iter().chain((0..20).map(random_counts)).collect();
    for kernel in Kernel::available() {
        let lines: Vec<_> = rules.iter().map(|rule| fresh_soup(rule, kernel)).collect();
        let random = print_shares(kernel, &lab.race_all(5, "", &lines)).split_off(RULES.len());
        let least = random.iter().copied().fold(f64::MAX, f64::min);
        println!("{kernel}, 20 random B/S rules: {:.0}% at the median, {least:.0}% at least", median(random));

        let tiny = |rule| run(&format!("--soup 0.5 --size 64 -n 1 --rule {rule} --kernel {kernel}"));
        let timed = lab.race_all(9, "", &rules.iter().map(tiny).collect::<Vec<_>>());
        let longest = timed.iter().map(Timed::median).fold(0.0, f64::max);
        println!("{kernel}: compiling takes at most {:.1} ms", 1e3 * (longest - timed[0].median()));
    }
}

pub fn interpreted(lab: &Lab) {
    for kernel in Kernel::available() {
        let lines = RULES.map(|rule| format!("{DENYING} {}", fresh_soup(rule, kernel)));
        print_shares(kernel, &lab.race_all(3, "", &lines));
    }
}
