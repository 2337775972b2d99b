//! The recent speed of some work.

/// A measure of how fast work has been going lately. A soup's generations get many times cheaper as it settles, so the
/// average of a whole run would be far out.
#[derive(Default)]
pub(crate) struct Pace {
    /// Two earlier times, the older first, each with the work that was done by then.
    marks: Option<[(f64, f64); 2]>,
}

impl Pace {
    /// Takes in the work that is `done` after `now` seconds, and returns the work a second over about the last tenth of
    /// that time. It starts again if the work has gone back.
    pub fn per_second(&mut self, now: f64, done: f64) -> Option<f64> {
        self.marks.take_if(|[_, (_, done_before)]| done < *done_before);
        let marks = self.marks.get_or_insert([(now, done); 2]);
        if now - marks[1].0 > (now / 10.0).max(1.0) {
            *marks = [marks[1], (now, done)];
        }
        let (then, done_then) = marks[0];
        (done > done_then && now > then).then(|| (done - done_then) / (now - then))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paces(done: impl Fn(f64) -> f64) -> Vec<Option<f64>> {
        let mut pace = Pace::default();
        (0..=150).map(f64::from).map(|now| pace.per_second(now, done(now))).collect()
    }

    #[test]
    fn the_pace_follows_work_that_gets_faster() {
        let paces = paces(|second| if second <= 100.0 { second } else { 100.0 + 10.0 * (second - 100.0) });
        assert_eq!([paces[0], paces[100], paces[150]], [None, Some(1.0), Some(10.0)]);
    }

    #[test]
    fn the_pace_starts_again_when_the_work_goes_back() {
        let paces = paces(|second| if second < 100.0 { second } else { 2.0 * (second - 100.0) });
        assert_eq!([paces[100], paces[101]], [None, Some(2.0)]);
    }
}
