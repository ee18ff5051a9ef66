//! The built-in finder on real photos of people.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use image::{DynamicImage, RgbImage, imageops};
use sartor::{
    Catalog, Error, FoundGarment, Item, MaskedGarment, MaskedPhoto, Region, Verdict, WornOutfit,
};

use crate::{CLASSIFIER, MODEL, at_least, data, mean, support};

/// The mask labels that are coarser than the schema, and the finer categories that they take in.
const FINER: [(&str, &str); 6] = [
    ("boots", "ankle boots"),
    ("coat", "trench coat"),
    ("coat", "puffer"),
    ("jacket", "leather jacket"),
    ("jacket", "puffer"),
    ("pants", "joggers"),
];

/// What was found in a photo, and what its mask has.
struct Reading {
    found: WornOutfit,
    masked: Vec<MaskedGarment>,
}

impl Reading {
    /// The garment that was found with the right role and box, if any was.
    fn matching(&self, masked: &MaskedGarment) -> Option<&FoundGarment> {
        let found = self.found.garment(&masked.role)?;
        (found.region.overlap(masked.region) >= 0.5).then_some(found)
    }
}

fn street() -> Vec<MaskedPhoto> {
    MaskedPhoto::read_table(data("street/photos-valid.csv"), data("street/labels.csv")).unwrap()
}

static STREET: LazyLock<Vec<Reading>> = LazyLock::new(|| {
    let mut readings = Vec::new();
    for photo in street() {
        readings.push(Reading {
            found: CLASSIFIER.describe_outfit(photo.photo()).unwrap(),
            masked: photo.garments().unwrap(),
        });
    }
    readings
});

#[derive(Default)]
struct Tally {
    found: usize,
    masked: usize,
    matched: usize,
}

impl Tally {
    fn f1(&self) -> f64 {
        2.0 * self.matched as f64 / (self.found + self.masked) as f64
    }
}

/// A tally for each role, and one for `all`.
fn tally(readings: &[Reading]) -> BTreeMap<&str, Tally> {
    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    for reading in readings {
        for found in &reading.found.garments {
            for name in ["all", found.role()] {
                tallies.entry(name).or_default().found += 1;
            }
        }
        for masked in &reading.masked {
            for name in ["all", &masked.role] {
                let tally = tallies.entry(name).or_default();
                tally.masked += 1;
                tally.matched += usize::from(reading.matching(masked).is_some());
            }
        }
    }
    tallies
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn garments_are_found_in_street_photos() {
    let tallies = tally(&STREET);
    for (role, tally) in &tallies {
        println!("F1 for {role}: {:.3}", tally.f1());
    }
    at_least("F1 of role and box", tallies["all"].f1(), 0.77);
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn found_garments_get_their_categories() {
    let mut exact = Vec::new();
    let mut within = Vec::new();
    for reading in STREET.iter() {
        for masked in &reading.masked {
            let Some(found) = reading.matching(masked) else {
                continue;
            };
            // A label that the schema lacks is left out, and so is one that these masks use for
            // every small bag.
            let mut labelled = found.representation.clone();
            if masked.label == "purse" || labelled.set("category", &masked.label).is_err() {
                continue;
            }
            let (right, _) = labelled.most_likely("category").unwrap();
            let (category, _) = found.representation.most_likely("category").unwrap();
            exact.push(category == right);
            within.push(category == right || FINER.contains(&(&masked.label, category)));
        }
    }
    println!("{} garments have a label that the schema has", exact.len());
    println!("category exactly as labelled: {:.4}", mean(exact));
    at_least("category as labelled, or a finer one", mean(within), 0.68);
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn few_real_outfits_are_called_a_clash() {
    let mut passed = Vec::new();
    for reading in STREET.iter().filter(|own| own.found.garments.len() > 1) {
        let score = MODEL.score_outfit(reading.found.representations()).unwrap();
        passed.push(score.verdict != Verdict::Clash);
    }
    at_least("street outfits that are no clash", mean(passed), 0.8);
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn advice_on_a_real_outfit_addresses_its_reason() {
    let mut addressed = Vec::new();
    for reading in STREET.iter().filter(|own| own.found.garments.len() > 2) {
        let explanation = MODEL
            .explain_outfit(reading.found.representations())
            .unwrap();
        if let Some(reason) = explanation.reason {
            let cue = explanation.discordant.unwrap().cue;
            assert_eq!(cue.garment, explanation.weakest);
            addressed.push(reason.attributes().contains(&cue.attribute.as_str()));
        }
    }
    at_least("advice that addresses the reason", mean(addressed), 0.9);
}

/// The ways in which people's own photos differ from the street photos.
#[derive(Clone, Copy, Debug)]
enum Change {
    Mirrored,
    Dim,
    Tilted,
    HalfLength,
}

/// About 10 degrees, in radians.
const TILT: f32 = 0.17;

impl Change {
    fn picture(self, photo: &RgbImage) -> RgbImage {
        let (width, height) = photo.dimensions();
        match self {
            Self::Mirrored => imageops::flip_horizontal(photo),
            Self::Dim => {
                let levels = photo.iter().map(|level| level / 3).collect();
                RgbImage::from_raw(width, height, levels).unwrap()
            }
            Self::Tilted => RgbImage::from_fn(width, height, |x, y| {
                let (x, y) = turn(x as f32, y as f32, photo, -TILT);
                photo[((x as u32).min(width - 1), (y as u32).min(height - 1))]
            }),
            Self::HalfLength => imageops::crop_imm(photo, 0, 0, width, height * 3 / 5).to_image(),
        }
    }

    /// Where a garment is after the change, unless little of it is left.
    fn region(self, mut region: Region, photo: &RgbImage) -> Option<Region> {
        match self {
            Self::Mirrored => region.x = photo.width() - region.x - region.width,
            Self::Dim => {}
            Self::Tilted => {
                // A garment is rounded, so turning it moves its box but hardly enlarges it.
                let half_width = region.width as f32 / 2.0;
                let half_height = region.height as f32 / 2.0;
                let x = region.x as f32 + half_width;
                let (x, y) = turn(x, region.y as f32 + half_height, photo, TILT);
                region.x = (x - half_width) as u32;
                region.y = (y - half_height) as u32;
            }
            Self::HalfLength => {
                let room = (photo.height() * 3 / 5).saturating_sub(region.y);
                region.height = region.height.min(room);
            }
        }
        (region.height >= 10).then_some(region)
    }
}

/// Turns a point about the middle of a photo.
fn turn(x: f32, y: f32, photo: &RgbImage, radians: f32) -> (f32, f32) {
    let middle_x = photo.width() as f32 / 2.0;
    let middle_y = photo.height() as f32 / 2.0;
    let (sine, cosine) = radians.sin_cos();
    let turned_x = middle_x + (x - middle_x) * cosine - (y - middle_y) * sine;
    let turned_y = middle_y + (x - middle_x) * sine + (y - middle_y) * cosine;
    (turned_x, turned_y)
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn garments_are_found_in_mirrored_dim_tilted_and_half_length_photos() {
    for change in [
        Change::Mirrored,
        Change::Dim,
        Change::Tilted,
        Change::HalfLength,
    ] {
        let mut readings = Vec::new();
        for photo in street().iter().step_by(8) {
            let pixels = image::open(photo.photo()).unwrap().into_rgb8();
            let mut masked = Vec::new();
            for mut garment in photo.garments().unwrap() {
                if let Some(region) = change.region(garment.region, &pixels) {
                    garment.region = region;
                    masked.push(garment);
                }
            }
            let changed = DynamicImage::from(change.picture(&pixels));
            let found = CLASSIFIER.describe_outfit(changed).unwrap();
            readings.push(Reading { found, masked });
        }
        at_least(
            &format!("F1, {change:?}"),
            tally(&readings)["all"].f1(),
            0.66,
        );
    }
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn a_street_photo_is_never_read_as_one_small_garment() {
    let mut refused = 0;
    for photo in street().iter().take(12) {
        match CLASSIFIER.describe(photo.photo()) {
            Ok(garment) => assert!(
                ["dress", "outerwear"].contains(&garment.role()),
                "{garment}"
            ),
            Err(Error::SeveralGarments { .. }) => refused += 1,
            Err(error) => panic!("{error}"),
        }
    }
    assert!(refused >= 8, "only {refused} of 12 were refused");
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn a_shops_photo_on_a_model_is_described_with_no_role_given() {
    let worn = Catalog::open(data("worn/items.csv")).unwrap();
    let items: Vec<&Item> = worn.iter().step_by(5).collect();
    let photos = items.iter().map(|item| item.photo().unwrap());
    let mut right = Vec::new();
    for (item, garment) in items.iter().zip(CLASSIFIER.describe_batch(photos).unwrap()) {
        let labels = item.labels(CLASSIFIER.schema());
        let known = sartor::SemanticRepresentation::from_labels(CLASSIFIER.schema(), &labels);
        let is_bottom = known.unwrap().role() == "bottom";
        right.push(garment.is_ok_and(|garment| (garment.role() == "bottom") == is_bottom));
    }
    at_least("upper or lower on worn, from the photo", mean(right), 0.95);
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn packshots_and_flat_photos_are_read_whole() {
    for (table, step) in [("home/items.csv", 7), ("hm/items-valid.csv", 75)] {
        for item in Catalog::open(data(table)).unwrap().iter().step_by(step) {
            let embedding = CLASSIFIER
                .embed_garment(item.photo().unwrap(), None)
                .unwrap();
            assert_eq!(embedding.cutout(), None, "{}", item.id());
        }
    }
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn the_score_example_takes_a_person_or_two_garments() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    let mut person = support::example("score");
    person
        .arg(street()[0].photo())
        .arg("--json")
        .arg("--html")
        .arg(&page);
    let printed: serde_json::Value =
        serde_json::from_slice(&person.output().unwrap().stdout).unwrap();
    assert!(printed["score"].is_number() && printed["verdict"].is_string());
    let items = printed["items"].as_array().unwrap();
    assert!(items.len() >= 2);
    for item in items {
        assert!(item["role"].is_string() && item["attributes"]["colour"].is_object());
        assert_eq!(item["box"].as_array().unwrap().len(), 4);
    }
    let page = std::fs::read_to_string(page).unwrap();
    assert_eq!(page.matches("<rect").count(), items.len());

    let pair = support::example("score").arg("--json").output().unwrap();
    let printed: serde_json::Value = serde_json::from_slice(&pair.stdout).unwrap();
    assert_eq!(printed["items"][1]["role"], "bottom");
    assert_eq!(printed["verdict"], "good");
}
