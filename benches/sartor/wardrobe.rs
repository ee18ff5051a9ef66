//! Plans, purchases and taste.

use criterion::Criterion;
use sartor::CompatibilityModel;

pub fn run(_criterion: &mut Criterion, _model: &CompatibilityModel) {}
