//! The predictions, as tables, JSON and the lines of a chart.

use super::lists::Way;
use crate::cli::chart::{Model, Runs, Setup, TimedRun};
use crate::cli::print::{
    bytes, counted, distinct, grouped, machine_in_words, memory, metric, predicted_time, table,
};
use crate::{Estimate, Plan, Size};
use serde_json::{Value, json};

pub struct Results {
    /// The plan for each combination of the lists, of which there is at least one.
    pub planned: Vec<Planned>,
    /// The values of `-k`, with `None` for `auto`.
    pub depths: Vec<Option<u64>>,
    pub density: f64,
    pub ranks: u64,
    /// A note on the command line itself.
    pub note: Option<&'static str>,
}

pub struct Planned {
    pub way: Way,
    pub plan: Plan,
}

impl Planned {
    /// Returns the flags that set this plan apart from the others.
    fn flags(&self) -> String {
        self.way.flags.iter().chain(&self.way.cap).cloned().collect::<Vec<_>>().join(" ")
    }

    /// Returns the flags to add to the run's command, and the estimate for the run with those flags.
    fn recommendation(&self) -> Option<(String, Estimate)> {
        let estimate = self.plan.recommended?;
        let flags = [format!("-k {}", k_in_words(&estimate))].into_iter().chain(self.way.flags.clone());
        Some((flags.collect::<Vec<_>>().join(" "), estimate))
    }

    /// Returns the name of the scratch boards' codec, and that of the output's if it is another.
    fn codecs(&self) -> String {
        let scratch = self.way.run.settings.scratch.codec.name();
        match self.way.run.files.output_codec_name().filter(|output| output != scratch) {
            Some(output) => format!("{scratch} with output in {output}"),
            None => scratch.into(),
        }
    }

    fn generations(&self) -> u64 {
        self.way.run.goal.generations
    }
}

impl Results {
    /// Returns the plan with the fastest recommendation, under the first cap on I/O.
    fn best(&self) -> &Planned {
        let first = &self.planned[0];
        let seconds = |planned: &Planned| planned.plan.recommended.map_or(f64::INFINITY, |best| best.seconds);
        let rivals = self.planned.iter().filter(|planned| planned.way.cap == first.way.cap);
        rivals.min_by(|a, b| seconds(a).total_cmp(&seconds(b))).unwrap_or(first)
    }

    /// Returns the estimates to show: all of a plan's, or those of a list for `-k` and the recommended one.
    fn shown<'a>(&'a self, planned: &'a Planned) -> impl Iterator<Item = &'a Estimate> {
        let plan = &planned.plan;
        plan.estimates.iter().chain(&plan.auto).filter(move |estimate| {
            self.depths.len() == 1 || self.is_given(planned, estimate) || Some(**estimate) == plan.recommended
        })
    }

    fn is_given(&self, planned: &Planned, estimate: &Estimate) -> bool {
        let k = (!estimate.is_auto).then_some(estimate.k);
        self.depths.iter().any(|given| given.map(|given| planned.generations().clamp(1, given)) == k)
    }

    fn fits_disk(&self, plan: &Plan, estimate: &Estimate) -> bool {
        plan.free_disk.is_none_or(|free| estimate.disk / self.ranks as f64 <= free as f64)
    }

    /// Returns the notes of all the plans, each once.
    fn notes(&self) -> Vec<&str> {
        distinct(
            self.planned.iter().flat_map(|planned| &planned.plan.notes).map(String::as_str).chain(self.note),
        )
    }

    pub fn as_runs(&self) -> Runs {
        let best = self.best();
        let series = self.planned.iter().map(|planned| {
            let run = &planned.way.run;
            let setup = Setup {
                codec: planned.codecs(),
                io: run.settings.io.to_string(),
                io_limit: Some(run.settings.io_limit.map(|limit| limit as f64)),
                kernel: run.settings.resources.kernel.to_string(),
                threads: run.settings.resources.threads.most() as u64,
            };
            let fitting = self.shown(planned).filter(|estimate| estimate.fits_memory);
            let runs = fitting.map(|estimate| TimedRun {
                k: estimate.k as f64,
                is_auto: estimate.is_auto,
                measured: None,
                model: Some(Model {
                    all: estimate.seconds,
                    io: estimate.moving_seconds(),
                    compute: estimate.stepping_seconds,
                }),
            });
            (setup, runs.collect())
        });
        let mut runs =
            Runs::predicted(best.plan.size, best.generations(), machine_in_words(&best.plan.machine), series);
        let bound =
            best.plan.estimates.iter().find(|estimate| estimate.is_upper_bound && estimate.fits_memory);
        runs.details.extend(bound.map(|first| format!("From k = {}, the times are upper bounds", first.k)));
        runs
    }

    pub fn as_json(&self) -> Value {
        let best = self.best();
        let plan = &best.plan;
        let forms = representations(plan.size, self.density).map(|(key, _, bytes)| {
            (key.into(), json!({"one_board_bytes": bytes.round(), "old_and_new_bytes": 2.0 * bytes.round()}))
        });
        let estimates = |plan: &Plan| Vec::from_iter(plan.estimates.iter().map(|it| self.fields(plan, it)));
        let auto = |plan: &Plan| plan.auto.as_ref().map(|auto| self.fields(plan, auto));
        let way = |planned: &Planned| json!({"flags": planned.flags(), "estimates": estimates(&planned.plan), "auto": auto(&planned.plan)});
        json!({
            "width": plan.size.width,
            "height": plan.size.height,
            "generations": best.generations(),
            "ranks": self.ranks,
            "representations": Value::Object(forms.into_iter().collect()),
            "machine": {
                "description": machine_in_words(&plan.machine),
                "cell_updates_per_second_per_thread": plan.machine.updates_per_second,
                "read_bytes_per_second": plan.machine.read_rate,
                "write_bytes_per_second": plan.machine.write_rate,
                "processor_share": plan.machine.processor_share,
            },
            "estimates": estimates(plan),
            "auto": auto(plan),
            "ways": self.planned.iter().map(way).collect::<Vec<_>>(),
            "recommended_flags": best.recommendation().map(|(flags, _)| flags),
            "notes": self.notes(),
            "memory_bytes": best.way.run.settings.memory_asked,
            "free_disk_bytes": plan.free_disk,
        })
    }

    fn fields(&self, plan: &Plan, estimate: &Estimate) -> Value {
        json!({
            "k": estimate.k,
            "passes": estimate.passes,
            "memory_bytes": estimate.memory,
            "disk_bytes": estimate.disk.round(),
            "io_bytes": estimate.io_bytes.round(),
            "halo_bytes": estimate.halo_bytes.round(),
            "redundancy": estimate.redundancy,
            "compute_seconds": estimate.compute_seconds,
            "io_seconds": estimate.io_seconds,
            "network_seconds": estimate.network_seconds,
            "predicted_seconds": estimate.seconds,
            "is_upper_bound": estimate.is_upper_bound,
            "fits_memory": estimate.fits_memory,
            "fits_disk": self.fits_disk(plan, estimate),
        })
    }

    pub fn as_text(&self) -> String {
        let best = self.best();
        let plan = &best.plan;
        let mut sizes = vec![["held as", "one board", "old plus new"].map(String::from).to_vec()];
        for (_, name, one) in representations(plan.size, self.density) {
            sizes.push(vec![name.replace("{}", &self.density.to_string()), bytes(one), bytes(2.0 * one)]);
        }
        let rate = metric(plan.machine.updates_per_second, " updates/s");
        let mut parts = vec![
            format!("A board of {} has {} cells.", plan.size, grouped(plan.size.cells())),
            table(&sizes, 1),
            format!("Measured here: {rate} on each of {}.", machine_in_words(&plan.machine)),
        ];
        for planned in &self.planned {
            let heading =
                if self.planned.len() > 1 { format!("With {}:\n", planned.flags()) } else { String::new() };
            parts.push(heading + &self.table_of_k(planned));
        }
        parts.extend([self.notes().join("\n"), self.advice(best)]);
        parts.join("\n\n")
    }

    fn table_of_k(&self, planned: &Planned) -> String {
        let mut titles = vec!["k", "passes", "memory", "disk", "total I/O"];
        if self.ranks > 1 {
            titles.extend(["halos sent", "redundant"]);
        }
        titles.extend(["predicted time", "bound by", ""]);
        let mut rows = vec![titles.into_iter().map(String::from).collect()];
        rows.extend(self.shown(planned).map(|estimate| self.row(estimate, planned)));
        table(&rows, 0)
    }

    fn row(&self, estimate: &Estimate, planned: &Planned) -> Vec<String> {
        let costs = [
            (estimate.stepping_seconds, "compute"),
            (estimate.moving_seconds(), "I/O"),
            (estimate.network_seconds, "network"),
        ];
        let bound = costs.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, name)| name);
        let remarks = [
            (matches!(self.depths[..], [Some(_)]) && self.is_given(planned, estimate), "as given"),
            (!estimate.fits_memory, "too little memory"),
            (estimate.fits_memory && !self.fits_disk(&planned.plan, estimate), "too little disk"),
        ];
        let remarks: Vec<&str> =
            remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect();
        let mut row = vec![
            k_in_words(estimate),
            grouped(estimate.passes),
            memory(estimate.memory),
            bytes(estimate.disk),
            bytes(estimate.io_bytes),
        ];
        if self.ranks > 1 {
            row.extend([bytes(estimate.halo_bytes), format!("{:.1}%", 100.0 * (estimate.redundancy - 1.0))]);
        }
        row.extend([predicted_time(estimate), bound.into(), remarks.join(", ")]);
        row
    }

    fn advice(&self, planned: &Planned) -> String {
        let plan = &planned.plan;
        let allowed = memory(planned.way.run.settings.memory_asked);
        let Some((flags, best)) = planned.recommendation() else {
            return format!("No k fits the {allowed} of memory allowed; raise --memory.");
        };
        let free = plan.free_disk.map_or("an unknown amount".into(), |free| bytes(free as f64));
        format!(
            "Recommended: {flags}, which takes {} in {}{}.\nMemory: it needs {} of the {allowed} allowed: enough.\n\
             Disk: it needs {} beside the input{}, and {free} is free: {}.",
            predicted_time(&best),
            counted(best.passes, "pass", "passes"),
            planned.way.cap.as_ref().map_or(String::new(), |cap| format!(" with {cap}")),
            memory(best.memory),
            bytes(best.disk / self.ranks as f64),
            if self.ranks > 1 { " for each rank" } else { "" },
            if self.fits_disk(plan, &best) { "enough" } else { "NOT enough" },
        )
    }
}

fn k_in_words(estimate: &Estimate) -> String {
    if estimate.is_auto { "auto".into() } else { estimate.k.to_string() }
}

/// A way to hold a board: its JSON key, its name and its bytes.
type Form = (&'static str, &'static str, f64);

/// Returns the ways to hold a board of `size`, each with its bytes.
///
/// The Python figures are for 64-bit CPython. A list is 56 bytes and a pointer for each item. A live cell is
/// a tuple of 56 bytes, two integers of 32, and 40 of a set's table at its usual load.
fn representations(size: Size, density: f64) -> [Form; 4] {
    let cells = size.cells() as f64;
    let height = size.height as f64;
    [
        ("python_lists", "Python lists", 8.0 * cells + 64.0 * height),
        ("live_cell_set", "a Python set of live cells, at density {}", 160.0 * cells * density),
        ("bytes", "bytes", cells),
        ("bits", "bits", size.width.div_ceil(8) as f64 * height),
    ]
}
