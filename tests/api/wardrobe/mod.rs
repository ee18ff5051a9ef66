//! Dressing a person: occasions, plans, packing, purchases and taste.

mod dressing;
mod exhaustive;
mod feedback;
mod programs;
mod taste;

use std::sync::LazyLock;

use sartor::{
    Catalog, CompatibilityModel, DayOutfit, Item, Labels, Recommender, Schema,
    SemanticRepresentation,
};

static MODEL: LazyLock<CompatibilityModel> =
    LazyLock::new(|| CompatibilityModel::pretrained(&sartor::cpu()).unwrap());

/// An item from an id such as `navy_blazer` or `red_striped_t-shirt`: a colour, perhaps a pattern,
/// and a category.
fn item(id: &str) -> Item {
    let words: Vec<&str> = id.split('_').collect();
    let pattern = if words.len() == 3 { words[1] } else { "plain" };
    let labels = Labels::new()
        .category(words[words.len() - 1])
        .with("colour", words[0])
        .with("pattern", pattern);
    let garment = SemanticRepresentation::from_labels(&Schema::builtin(), &labels).unwrap();
    Item::new(id).with_representation(garment)
}

fn index(items: impl IntoIterator<Item = Item>) -> Recommender {
    Recommender::new(&MODEL, Catalog::from_items(items).unwrap()).unwrap()
}

/// A wardrobe from ids that are separated by spaces.
fn wardrobe(ids: &str) -> Recommender {
    index(ids.split_whitespace().map(item))
}

fn ids(outfit: &DayOutfit) -> Vec<&str> {
    outfit.items.iter().map(|item| item.id.as_str()).collect()
}

const EVERYDAY: &str = "white_shirt light-blue_shirt white_t-shirt grey_t-shirt navy_polo-shirt \
    grey_sweater navy_sweater grey_hoodie beige_cardigan blue_jeans black_trousers grey_trousers \
    beige_shorts black_joggers navy_blazer camel_coat white_trainers black_loafers \
    black_ankle-boots brown_sandals";
