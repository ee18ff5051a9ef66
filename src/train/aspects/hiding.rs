//! Hides attributes while the aspects are trained, so that little known is not taken for bad.
//!
//! Ratings are of photos, of which everything is known. But a model is also asked about garments
//! that are known only from a title, are partly hidden, or were stored before an attribute existed.

use std::collections::HashMap;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::dataset::{Dataset, RatedPair};
use crate::model::inputs::Inputs;
use crate::representation::{SemanticRepresentation, State};
use crate::schema::{CATEGORY, Schema};

/// How often a pair's second garment is seen in the same way as its first.
const SAME_VIEW: f64 = 0.8;

/// A way in which a garment may be known.
#[derive(Clone, Copy, PartialEq)]
enum View {
    /// As a photo shows it.
    Whole,
    /// From a photo, but with the optional attributes and some others unknown.
    Partial,
    /// As its title might put it: a few attributes, each with one sure element.
    Labels,
}

impl View {
    fn draw(random: &mut ChaCha8Rng) -> Self {
        match random.random_range(0..100) {
            0..60 => Self::Whole,
            60..75 => Self::Partial,
            _ => Self::Labels,
        }
    }

    /// The chance that an attribute of a garment is known in this view.
    fn chance_known(self, garment: &SemanticRepresentation, attribute: usize) -> f64 {
        let definition = &garment.schema.attributes()[attribute];
        let name = definition.name.as_str();
        match self {
            Self::Whole => 0.95,
            _ if name == CATEGORY || name == "colour" => 0.97,
            Self::Partial if definition.optional => 0.0,
            Self::Partial => 0.6,
            // A title names what stands out, such as a print or sequins, and seldom says "plain".
            Self::Labels => match (name, garment.segment_at(attribute).most_likely()) {
                ("pattern", Some(("plain" | "marled", _))) => 0.25,
                ("pattern", _) => 0.9,
                (_, Some(("sequins" | "swimwear" | "sportswear" | "nightwear", 0.7..))) => 0.8,
                ("shoe style", Some((element, 0.7..))) if element != "fashion shoes" => 0.8,
                (_, Some((_, 0.5..))) => 0.15,
                _ => 0.0,
            },
        }
    }
}

/// One garment's input, before anything is hidden.
struct Shown {
    as_photo: Vec<f32>,
    as_labels: Vec<f32>,
    /// A garment of which little is known was rated for that little, so none of it may be hidden.
    is_sparse: bool,
}

/// The garment with only the likeliest element of each known attribute.
fn as_labels(garment: &SemanticRepresentation) -> SemanticRepresentation {
    let mut labelled = garment.clone();
    labelled.values.fill(0.0);
    for (segment, range) in garment.segments().zip(garment.schema.segments()) {
        if let Some(element) = segment.likeliest() {
            labelled.values[range.start + element] = 1.0;
        }
    }
    labelled
}

/// Whether more of a garment's attributes are unknown than known.
fn is_sparse(garment: &SemanticRepresentation) -> bool {
    let mut known = 0;
    let mut unknown = 0;
    for segment in garment.segments() {
        match segment.state() {
            State::Known => known += 1,
            State::Unknown => unknown += 1,
            State::NotApplicable => {}
        }
    }
    known < unknown
}

/// Only a schema with a category has attributes that a garment can do without.
fn has_other_views(schema: &Schema) -> bool {
    schema.category().is_some()
}

/// The inputs of the rated garments.
pub struct Views<'a> {
    data: &'a Dataset<'a>,
    shown: HashMap<u32, Shown>,
}

impl<'a> Views<'a> {
    pub fn new(data: &'a Dataset<'a>, inputs: &Inputs, rated: &[RatedPair]) -> Self {
        let mut shown = HashMap::new();
        for item in rated.iter().flat_map(|rated| rated.pair) {
            let garment = data.garment(item);
            shown.entry(item).or_insert_with(|| Shown {
                as_photo: inputs.of(garment),
                as_labels: inputs.of(&as_labels(garment)),
                is_sparse: is_sparse(garment),
            });
        }
        Self { data, shown }
    }

    /// `[2 * pairs, M + 1]`: the input of each pair's first garment, and then of each second one.
    /// Every row ends with a 1 for the bias.
    pub fn inputs(&self, batch: &[&RatedPair], random: &mut ChaCha8Rng) -> Vec<f32> {
        let mut firsts = Vec::new();
        let mut seconds = Vec::new();
        for rated in batch {
            let mut view = View::draw(random);
            self.push_input(rated.pair[0], view, random, &mut firsts);
            if !random.random_bool(SAME_VIEW) {
                view = View::draw(random);
            }
            self.push_input(rated.pair[1], view, random, &mut seconds);
        }
        firsts.extend(seconds);
        firsts
    }

    fn push_input(&self, item: u32, view: View, random: &mut ChaCha8Rng, rows: &mut Vec<f32>) {
        let shown = &self.shown[&item];
        let garment = self.data.garment(item);
        let has_views = !shown.is_sparse && has_other_views(&garment.schema);
        let start = rows.len();
        if has_views && view == View::Labels {
            rows.extend(&shown.as_labels);
        } else {
            rows.extend(&shown.as_photo);
        }
        rows.push(1.0);
        if !has_views {
            return;
        }
        for (attribute, segment) in garment.schema.segments().enumerate() {
            if !random.random_bool(view.chance_known(garment, attribute)) {
                rows[start..][segment].fill(0.0);
            }
        }
    }
}
