//! Every file of a run is deleted, replaced by another run's, or restored to an earlier state, at every step. The run
//! must then fail, or give the right files.

use super::{Contents, contents, folder_with, on_disk, soup, stored};
use crate::base::lock;
use crate::store::storage::FaultyDisk;
use crate::{Edges, Input, Output, Report, Result, Run, Size};
use std::fs::{self, File};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

type Describe = fn(&Path) -> Run;

/// An undisturbed run.
struct RecordedRun {
    /// Its files before each call to the disk.
    steps: Vec<Contents>,
    finished: Contents,
    report: Report,
}

impl RecordedRun {
    fn of(before: &Contents, describe: Describe) -> Self {
        let folder = folder_with(before);
        let steps = Arc::new(Mutex::new(Vec::new()));
        let (seen, path) = (steps.clone(), folder.path().to_owned());
        let disk = FaultyDisk::sound(&path).before_each_call(move |_| lock(&seen).push(contents(&path)));
        let report = execute(describe(folder.path()), disk).unwrap();
        Self { steps: lock(&steps).clone(), finished: contents(folder.path()), report }
    }

    fn was_repeated(&self, report: &Report, found: &Contents) -> bool {
        let is_same = |(name, bytes): (&String, &Vec<u8>)| found.get(name) == Some(bytes);
        report.digest == self.report.digest
            && self.finished.iter().filter(|file| !self.is_input(file)).all(is_same)
    }

    fn is_input(&self, (name, bytes): &(&String, &Vec<u8>)) -> bool {
        self.steps[0].get(*name) == Some(bytes)
    }
}

fn execute(run: Run, disk: FaultyDisk) -> Result<Report> {
    on_disk(run.threads(1), &Arc::new(disk), Duration::ZERO).execute()
}

/// Deletes a file, or gives it other bytes. An input is overwritten, and any other file is replaced.
fn meddle(path: &Path, bytes: Option<&[u8]>) {
    let is_input = path.ends_with("in.board") || path.ends_with("in.bits");
    if bytes.is_none() || !is_input {
        let _ = fs::remove_file(path);
    }
    if let Some(bytes) = bytes {
        fs::write(path, bytes).unwrap();
        // The clock may not have ticked since the file was last written.
        File::open(path).unwrap().set_modified(SystemTime::now() + Duration::from_secs(1)).unwrap();
    }
}

/// Returns what may be done to a file at a step.
fn meddlings(ours: &RecordedRun, theirs: &RecordedRun, step: usize, name: &str) -> [Option<Vec<u8>>; 3] {
    let now = &ours.steps[step][name];
    let earlier =
        ours.steps[..step].iter().rev().filter_map(|files| files.get(name)).find(|bytes| *bytes != now);
    [None, theirs.steps.get(step).and_then(|files| files.get(name)).cloned(), earlier.cloned()]
}

/// `inputs` are the files that two different runs start from.
fn withstands_meddling(inputs: [Contents; 2], describe: Describe) {
    let [ours, theirs] = inputs.each_ref().map(|before| RecordedRun::of(before, describe));
    let mut refusals = 0;
    for (step, files) in ours.steps.iter().enumerate() {
        // What happens to a result after it has last been checked is not the run's affair.
        let has_journal_left =
            ours.steps[step..].iter().any(|files| files.keys().any(|name| name.contains("journal")));
        let is_result =
            |name: &str| ours.finished.get(name).is_some_and(|bytes| inputs[0].get(name) != Some(bytes));
        for name in files.keys().filter(|name| !name.ends_with(".lock")) {
            let mut check = |result: Result<Report>, folder: &Path, case: &str| match result {
                // An input that is replaced before any of it counts is simply another input.
                Ok(report) => assert!(
                    ours.was_repeated(&report, &contents(folder))
                        || inputs[0].contains_key(name) && theirs.was_repeated(&report, &contents(folder)),
                    "{name} at step {step}, {case}"
                ),
                Err(error) => {
                    assert!(error.to_string().contains(folder.to_str().unwrap()), "{error}");
                    refusals += 1;
                }
            };
            let resume = |folder: &Path| execute(describe(folder).resume(true), FaultyDisk::sound(folder));
            let meddlings = meddlings(&ours, &theirs, step, name);

            if !is_result(name) || has_journal_left {
                let folder = folder_with(&inputs[0]);
                let (path, bytes) = (folder.path().join(name), meddlings[step % 3].clone());
                let meddler = move |call| {
                    if call == step {
                        meddle(&path, bytes.as_deref())
                    }
                };
                let result = execute(
                    describe(folder.path()),
                    FaultyDisk::sound(folder.path()).before_each_call(meddler),
                );
                check(result, folder.path(), "while it runs");
            }

            let is_new_state = step == 0 || *files != ours.steps[step - 1];
            let is_checkpointed = files.keys().any(|name| name.ends_with(".checkpoint"));
            // This copy of a headerless board has lost its attribute, and would be a new input.
            let is_unmarked = files.get("in.bits").is_some_and(|bytes| *bytes == ours.finished["in.bits"])
                && !files.contains_key("in.bits.half-advanced");
            for bytes in meddlings.iter().filter(|_| is_new_state && is_checkpointed && !is_unmarked) {
                let folder = folder_with(files);
                meddle(&folder.path().join(name), bytes.as_deref());
                check(resume(folder.path()), folder.path(), "before it is resumed");
            }
        }
    }
    assert!(refusals > 50, "only {refusals} runs noticed anything");
}

#[test]
fn passes_through_scratch_boards_to_a_headerless_output_with_statistics() {
    withstands_meddling([1, 2].map(|seed| stored(soup(3, seed))), |folder| {
        let run = Run::new(Input::file(folder.join("in.board"))).generations(4).k(2);
        run.output(Output::file(folder.join("out.bits"))).stats(folder.join("pop.csv"))
    });
}

#[test]
fn in_place_on_a_torus() {
    withstands_meddling([1, 2].map(|seed| stored(soup(9, seed).edges(Edges::Wrap))), |folder| {
        Run::new(Input::file(folder.join("in.board"))).generations(2).k(2).in_place(true)
    });
}

#[test]
fn in_place_with_no_header() {
    let input = |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        Contents::from([("in.bits".into(), (0..3000).map(|_| rng.u8(..)).collect())])
    };
    withstands_meddling([1, 2].map(input), |folder| {
        Run::new(Input::file(folder.join("in.bits")).size(Size::new(40, 600)))
            .generations(4)
            .k(2)
            .in_place(true)
    });
}
