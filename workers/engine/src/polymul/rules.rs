//! The orchestrator's rule table, as `auto` follows it. The core's `rules.py` defines it.

use serde::Deserialize;

use super::multiplier::Method;

/// Bands are sorted by free cores and then by degree, and steps by load.
#[derive(Deserialize)]
pub struct RuleTable {
    bands: Vec<Band>,
}

#[derive(Deserialize)]
struct Band {
    free_cores: usize,
    from_degree: usize,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    from_load: u8,
    method: Method,
}

impl RuleTable {
    /// A block's load is steady, so hysteresis has nothing to do here.
    pub fn choose(&self, degree: usize, free_cores: usize, load: u8) -> Option<Method> {
        let cores = self.bands.iter().rfind(|band| band.free_cores <= free_cores)?.free_cores;
        let applies = |band: &&Band| band.free_cores == cores && band.from_degree <= degree;
        let steps = &self.bands.iter().rfind(applies)?.steps;
        Some(steps.iter().rfind(|step| step.from_load <= load)?.method)
    }
}
