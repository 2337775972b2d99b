//! A rule, made ready for the sweep.

use super::Kernel;
use super::general::{General, Isotropic};
use super::life::Life;
use super::square::Square;
use super::sweep::{Circuit, sweep};
use super::totalistic::Totalistic;
use super::vector::{Job, Vector};
use crate::rule::{Neighbourhood, Rule};

/// The fastest circuit that computes a rule.
pub(crate) enum Logic {
    Life,
    Totalistic(Totalistic),
    Isotropic(Isotropic),
    General(General),
}

/// Evaluates an expression with whichever circuit a logic has.
macro_rules! with_circuit {
    ($logic:expr, $circuit:ident => $work:expr) => {
        match ($logic, &Life) {
            (Logic::Life, $circuit) => $work,
            (Logic::Totalistic($circuit), _) => $work,
            (Logic::Isotropic($circuit), _) => $work,
            (Logic::General($circuit), _) => $work,
        }
    };
}

impl Logic {
    pub fn new(rule: &Rule) -> Self {
        match rule.counts(Neighbourhood::Moore) {
            _ if *rule == Rule::LIFE => Self::Life,
            Some(counts) => Self::Totalistic(Totalistic::new(counts)),
            None if rule.is_isotropic() => Self::Isotropic(Isotropic::new(rule)),
            None => Self::General(General::new(rule)),
        }
    }

    /// The time that a generation takes, roughly, where Life's is 1.
    pub fn cost(&self) -> f64 {
        match self {
            Self::Life => 1.0,
            Self::Totalistic(_) => 2.4,
            Self::Isotropic(_) => 12.0,
            Self::General(_) => 26.0,
        }
    }

    pub(super) fn sweep(
        &self,
        kernel: Kernel,
        tile: &mut [u64],
        saved: &mut [u64],
        stride: usize,
        mask: Option<&[u64]>,
    ) -> u64 {
        with_circuit!(self, circuit => kernel.run(Sweep { circuit, tile, saved, stride, mask }))
    }

    /// Advances 32 rows of 32 cells, of which one more in from each side is spoilt by each generation.
    pub fn step_square(&self, kernel: Kernel, rows: &mut [u32; 32], generations: u32) {
        with_circuit!(self, circuit => kernel.run(Square { circuit, rows, generations }));
    }
}

struct Sweep<'a, C> {
    circuit: &'a C,
    tile: &'a mut [u64],
    saved: &'a mut [u64],
    stride: usize,
    mask: Option<&'a [u64]>,
}

impl<C: Circuit> Job for Sweep<'_, C> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let (tile, saved) = (bytemuck::cast_slice_mut(self.tile), bytemuck::cast_slice_mut(self.saved));
        sweep::<V, C>(self.circuit, tile, saved, self.stride, self.mask)
    }
}
