//! Reading exports and their words.

use criterion::Criterion;
use sartor::CompatibilityModel;

pub fn run(_criterion: &mut Criterion, _model: &CompatibilityModel) {}
