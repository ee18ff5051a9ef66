//! Generated garments and pairs, which the tests and the benchmarks share.

#![allow(dead_code, reason = "each target uses a part of this")]

use std::path::PathBuf;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use sartor::{Catalog, Item, Labels, Schema, SemanticRepresentation, State};

pub fn random(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// A file of the repository.
pub fn path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// How often an attribute is one of its unremarkable elements, as most of a real shop's are. With
/// every element as likely as any other, nearly all pairs would clash.
const BASIC_SHARE: f64 = 0.9;

fn is_unremarkable(element: &sartor::schema::Element) -> bool {
    let basics = [
        "none",
        "plain",
        "black",
        "white",
        "navy",
        "grey",
        "beige",
        "jet black",
        "ecru",
        "dark",
        "pale",
        "cotton",
        "casual",
        "minimalist",
        "basic",
    ];
    element.ordinary || basics.contains(&element.name.as_str())
}

/// A garment as a classifier might see it: each attribute has a likely element and runners-up.
/// Each is unknown with the chance `unknown`.
pub fn garment(
    schema: &Schema,
    role: &str,
    unknown: f64,
    random: &mut ChaCha8Rng,
) -> SemanticRepresentation {
    let blank = SemanticRepresentation::from_labels(schema, &Labels::new().role(role)).unwrap();
    let mut values = Vec::with_capacity(schema.dimensions());
    for (segment, attribute) in blank.segments().zip(schema.attributes()) {
        let known = segment.state() == State::Unknown && !random.random_bool(unknown);
        let is_basic = random.random_bool(BASIC_SHARE);
        let mut weights = Vec::new();
        for element in &attribute.elements {
            let fits_role = element.roles.is_empty() || element.roles.iter().any(|own| own == role);
            if known && fits_role {
                // A high power leaves one or two elements well ahead of the rest.
                let weight = random.random_range(0.1..1.0f32).powi(16);
                let is_favoured = is_basic && is_unremarkable(element);
                weights.push(if is_favoured {
                    20.0 * weight + 0.5
                } else {
                    weight
                });
            } else {
                weights.push(0.0);
            }
        }
        let sum = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        values.extend(weights.iter().map(|weight| weight / sum));
    }
    SemanticRepresentation::from_values(schema, role, values).unwrap()
}

/// `each` random garments of each role, with ids such as `top-0`. Every third is out of stock.
pub fn wardrobe(schema: &Schema, roles: &[&str], each: usize, seed: u64) -> Catalog {
    let mut random = random(seed);
    let mut catalog = Catalog::new();
    for role in roles {
        for number in 0..each {
            let item = Item::new(format!("{role}-{number}"))
                .with_metadata("stock", if number % 3 == 0 { "no" } else { "yes" })
                .with_metadata("department", ["women", "men"][number % 2])
                .with_representation(garment(schema, role, 0.0, &mut random));
            catalog.insert(item).unwrap();
        }
    }
    catalog
}

/// One of the example programs, ready to be given arguments. `cargo test` builds them all, but
/// `cargo test --test NAME` does not, so run `cargo build --examples` first in that case.
pub fn example(name: &str) -> std::process::Command {
    let test_program = std::env::current_exe().unwrap();
    // Cargo keeps a test some levels down in the profile's folder, and the examples at its top.
    let mut folders = test_program
        .ancestors()
        .map(|folder| folder.join("examples"));
    let examples = folders.find(|folder| folder.is_dir()).unwrap();
    std::process::Command::new(examples.join(name))
}
