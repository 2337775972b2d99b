//! A rule, made ready for the sweep.

use super::Kernel;
use super::general::{General, Isotropic};
use super::life::Life;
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
        match self {
            Self::Life => kernel.run(Sweep { circuit: &Life, tile, saved, stride, mask }),
            Self::Totalistic(circuit) => kernel.run(Sweep { circuit, tile, saved, stride, mask }),
            Self::Isotropic(circuit) => kernel.run(Sweep { circuit, tile, saved, stride, mask }),
            Self::General(circuit) => kernel.run(Sweep { circuit, tile, saved, stride, mask }),
        }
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
