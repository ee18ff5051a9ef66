//! Photos of people, with a finder that is trained here on drawn figures.

use std::assert_matches;
use std::path::PathBuf;
use std::sync::LazyLock;

use image::{GrayImage, Luma, Rgb, RgbImage};
use sartor::schema::Attribute;
use sartor::{
    AttributeClassifier, Cancel, Catalog, DescribeOptions, Embedding, Error, FinderOptions,
    GarmentFinder, Item, Labels, MaskedPhoto, Photo, Region, Report, Schema, State, cpu,
};
use serde_json::json;

use crate::{Scratch, assert_fails, tiny};

const WIDTH: u32 = 200;
const HEIGHT: u32 = 300;
const WALL: Rgb<u8> = Rgb([120, 120, 120]);
const SKIN: [u8; 3] = [230, 170, 120];

/// A part of a drawn figure.
struct Part {
    label: &'static str,
    role: &'static str,
    colour: [u8; 3],
    /// Its box, when the figure stands in the middle.
    region: [u32; 4],
}

const FACE: Part = Part {
    label: "skin",
    role: "",
    colour: SKIN,
    region: [75, 15, 50, 45],
};
const SHIRT: Part = Part {
    label: "shirt",
    role: "top",
    colour: [220, 20, 20],
    region: [50, 60, 100, 90],
};
const JEANS: Part = Part {
    label: "jeans",
    role: "bottom",
    colour: [20, 20, 220],
    region: [60, 150, 80, 100],
};
const SHOES: Part = Part {
    label: "boots",
    role: "shoes",
    colour: [20, 200, 20],
    region: [55, 250, 90, 35],
};
const PARTS: [Part; 4] = [FACE, SHIRT, JEANS, SHOES];

/// A figure that stands `shift` pixels to the right of the middle, and its mask.
fn draw(shift: u32) -> (RgbImage, GrayImage) {
    let mut photo = RgbImage::from_pixel(WIDTH, HEIGHT, WALL);
    let mut mask = GrayImage::new(WIDTH, HEIGHT);
    for (value, part) in (1..).zip(&PARTS) {
        let [left, top, width, height] = part.region;
        for y in top..top + height {
            for x in left + shift..left + shift + width {
                photo[(x, y)] = Rgb(part.colour);
                mask[(x, y)] = Luma([value]);
            }
        }
    }
    (photo, mask)
}

/// A tiny encoder, but with as many patches and as wide tokens as the finder reads.
fn wide_shapes() -> tiny::Shapes {
    let mut shapes = tiny::shapes();
    for (name, shape) in &mut shapes {
        if name.contains("vision_model.embeddings.position_embedding") {
            *shape = vec![196, 768];
            continue;
        }
        for length in shape {
            if [64, 3 * 64].contains(length) {
                *length *= 12;
            }
        }
    }
    shapes
}

struct Trained {
    folder: Scratch,
    classifier: AttributeClassifier,
    people: Vec<MaskedPhoto>,
    packshot: PathBuf,
}

fn write_people(folder: &Scratch) -> Vec<MaskedPhoto> {
    let mut legend = String::from("value,label,role\n0,null,\n");
    for (value, part) in (1..).zip(&PARTS) {
        legend += &format!("{value},{},{}\n", part.label, part.role);
    }
    let mut table = String::from("image,mask\n");
    for shift in [0, 13] {
        let (photo, mask) = draw(shift);
        photo.save(folder.path(&format!("{shift}.png"))).unwrap();
        mask.save(folder.path(&format!("{shift}-mask.png")))
            .unwrap();
        table += &format!("{shift}.png,{shift}-mask.png\n");
    }
    let table = folder.write("people.csv", table);
    MaskedPhoto::read_table(table, folder.write("legend.csv", legend)).unwrap()
}

static TRAINED: LazyLock<Trained> = LazyLock::new(|| {
    let folder = tiny::folder(&wide_shapes());
    let encoder = tiny::builder(&folder, &cpu()).build().unwrap();
    let attributes = [
        Attribute::new("colour", ["red", "green", "blue"]),
        Attribute::new("length", ["short", "long"]),
    ];
    let schema = json!({ "attributes": attributes, "not_clothes": [] });
    let schema: Schema = serde_json::from_value(schema).unwrap();
    let people = write_people(&folder);
    let packshot = folder.path("packshot.png");
    RgbImage::from_pixel(64, 64, Rgb([250, 250, 0]))
        .save(&packshot)
        .unwrap();

    let options = FinderOptions::new().epochs(35);
    let packshots = [packshot.clone()];
    let finder = GarmentFinder::train(&encoder, &people, &packshots, &options).unwrap();
    // The finder is used as it comes back from a file, so that saving is tested too.
    finder.save(folder.path("finder.sartor")).unwrap();
    let finder = GarmentFinder::load(folder.path("finder.sartor"), &cpu()).unwrap();
    let classifier = AttributeClassifier::from_words(encoder, &schema).unwrap();
    Trained {
        classifier: classifier.with_finder(finder).unwrap(),
        folder,
        people,
        packshot,
    }
});

fn person() -> PathBuf {
    TRAINED.folder.path("0.png")
}

#[track_caller]
fn assert_near(found: Region, part: &Part) {
    let overlap = found.overlap(part.region.into());
    assert!(overlap > 0.6, "{found:?} is not the {}", part.label);
}

#[test]
fn a_mask_gives_each_garments_role_label_and_box() {
    let garments = TRAINED.people[0].garments().unwrap();
    assert_eq!(garments.len(), 3);
    for (garment, part) in garments.iter().zip([SHIRT, JEANS, SHOES]) {
        assert_eq!(garment.role, part.role);
        assert_eq!(garment.label, part.label);
        assert_eq!(garment.region, part.region.into());
    }
}

#[test]
fn each_garment_is_found_in_the_pixels_of_the_whole_photo() {
    let whole = Photo::from(person());
    for photo in [whole.clone(), whole.crop(12, 5, 180, 290)] {
        let outfit = TRAINED.classifier.describe_outfit(photo).unwrap();
        assert_eq!(outfit.garments.len(), 3, "{outfit:?}");
        for part in [SHIRT, JEANS, SHOES] {
            assert_near(outfit.garment(part.role).unwrap().region, &part);
        }
        let first = &json!(outfit)["items"][0];
        assert_eq!(first["role"], "top");
        assert_eq!(first["box"], json!(outfit.garments[0].region));
        assert!(first["attributes"]["colour"]["red"].is_number());
    }
}

#[test]
fn a_person_with_no_role_given_is_an_error_that_lists_their_garments() {
    let classifier = &TRAINED.classifier;
    let parts = ["0.png", "top, bottom, shoes", "describe_outfit"];
    assert_fails(classifier.describe(person()), &parts);
    let batch = classifier
        .describe_batch([&person(), &TRAINED.packshot])
        .unwrap();
    assert_matches!(batch[0], Err(Error::SeveralGarments { .. }));
    assert!(batch[1].is_ok());
}

#[test]
fn a_role_picks_its_garment_out() {
    for part in [SHIRT, JEANS, SHOES] {
        let embedding = TRAINED.classifier.embed_garment(person(), Some(part.role));
        assert_near(embedding.unwrap().cutout().unwrap().region, &part);
    }
}

#[test]
fn a_packshot_is_left_as_it_is() {
    let Trained {
        classifier,
        packshot,
        ..
    } = &*TRAINED;
    let whole = classifier.encoder().embed(packshot).unwrap();
    for role in [None, Some("top")] {
        assert_eq!(classifier.embed_garment(packshot, role).unwrap(), whole);
    }
    let outfit = classifier.describe_outfit(packshot).unwrap();
    assert_eq!(outfit.garments.len(), 1);
    assert_eq!(outfit.garments[0].embedding, whole);
}

#[test]
fn what_is_out_of_the_frame_stays_unknown_in_a_stored_embedding() {
    let classifier = &TRAINED.classifier;
    for (height, state) in [(HEIGHT, State::Known), (220, State::Unknown)] {
        let photo = Photo::from(person()).crop(0, 0, WIDTH, height);
        let embedding = classifier.embed_garment(photo, Some("bottom")).unwrap();
        let stored: Embedding = serde_json::from_value(json!(embedding)).unwrap();
        let garment = classifier
            .describe_embedding(&stored, &Labels::new())
            .unwrap();
        assert_eq!(garment.role(), "bottom");
        assert_eq!(garment.segment("length").unwrap().state(), state);
        assert_eq!(garment.segment("colour").unwrap().state(), State::Known);
    }
}

#[test]
fn items_that_share_a_models_photo_each_keep_their_own_garment() {
    let scratch = Scratch::new();
    let options = DescribeOptions::new().save_to(scratch.path("shop.sartor"));
    for expected_encodings in [2, 0] {
        let items = [SHIRT, JEANS].map(|part| {
            let labels = Labels::new().role(part.role);
            Item::new(part.label)
                .with_photo(person())
                .with_labels(labels)
        });
        let mut catalog = Catalog::from_items(items).unwrap();
        let described = catalog
            .describe_with(&TRAINED.classifier, &options)
            .unwrap();
        assert_eq!(described.encoded, expected_encodings);
        for part in [SHIRT, JEANS] {
            let embedding = catalog.get(part.label).unwrap().embedding().unwrap();
            assert_near(embedding.cutout().unwrap().region, &part);
        }
    }
}

#[test]
fn a_page_has_the_boxes_and_not_the_face() {
    let outfit = TRAINED.classifier.describe_outfit(person()).unwrap();
    let page = Report::new("Mine").worn_outfit(&outfit).to_html();
    assert_eq!(page.matches("<rect").count(), 3);

    let picture = outfit.picture.to_rgb8();
    let face = picture[(picture.width() / 2, picture.height() / 16)];
    assert!(face[0] == face[1] && face[1] == face[2], "{face:?}");
    let shirt = picture[(picture.width() / 2, picture.height() / 3)];
    assert_eq!(shirt.0, SHIRT.colour);
}

#[test]
fn training_can_be_cancelled_and_needs_the_right_encoder() {
    let Trained {
        classifier,
        people,
        packshot,
        ..
    } = &*TRAINED;
    let packshots = [packshot.clone()];
    let cancel = Cancel::new();
    cancel.cancel();
    let options = FinderOptions::new().cancel(cancel);
    let cancelled = GarmentFinder::train(classifier.encoder(), people, &packshots, &options);
    assert_matches!(cancelled, Err(Error::Cancelled));

    let (_folder, narrow) = tiny::classifier(&cpu());
    let trained = GarmentFinder::train(narrow.encoder(), people, &packshots, &FinderOptions::new());
    assert_fails(trained, &["SigLIP base"]);
    assert_fails(
        narrow.with_finder(classifier.finder().clone()),
        &["other encoder weights"],
    );
}
