//! Likes and dislikes, and what they change.

use proptest::prelude::*;
use sartor::{Day, PlanOptions, Recommender, Search, SemanticRepresentation, Taste, Verdict};

use super::{EVERYDAY, MODEL, ids, index, item, wardrobe};
use crate::{assert_fails, cases};

/// Bottoms in every mix of some colours, patterns and categories, and a few tops.
fn shop() -> Recommender {
    let mut items = Vec::new();
    for colour in [
        "black", "navy", "grey", "beige", "white", "olive", "brown", "blue",
    ] {
        for pattern in ["plain", "striped", "checked", "floral"] {
            for category in ["trousers", "jeans", "skirt", "shorts"] {
                items.push(item(&format!("{colour}_{pattern}_{category}")));
            }
        }
    }
    items.extend(["white_t-shirt", "red_floral_blouse", "green_checked_shirt"].map(item));
    index(items)
}

fn garment<'a>(shop: &'a Recommender, id: &str) -> &'a SemanticRepresentation {
    shop.catalog().representation(id).unwrap()
}

fn recommended(shop: &Recommender, query: &str, search: &Search) -> Vec<String> {
    let found = shop.recommend(query, search).unwrap();
    found.iter().map(|found| found.item.id().into()).collect()
}

#[test]
fn a_planted_dislike_leaves_the_top_ten_after_five_thumbs_down() {
    let shop = shop();
    let plain = recommended(&shop, "white_t-shirt", &Search::best(10));
    // The colour and the category of the first choice are surely in the list to begin with.
    let words: Vec<&str> = plain[0].split('_').collect();
    for planted in [words[0], words[2]] {
        let mut all: Vec<&str> = shop.catalog().iter().map(|item| item.id()).collect();
        all.retain(|id| id.contains(planted) && garment(&shop, id).role() == "bottom");
        let mut taste = Taste::new();
        for id in all.iter().step_by(all.len() / 5).take(5) {
            taste.dislike(&shop, [*id]).unwrap();
        }
        let personal = recommended(&shop, "white_t-shirt", &Search::best(10).taste(&taste));
        assert_eq!(personal.len(), 10);
        assert!(
            personal.iter().all(|id| !id.contains(planted)),
            "{planted}: {personal:?}"
        );
        assert!(
            taste.to_string().contains(&format!("avoids {planted}")),
            "{taste}"
        );
    }
    let search = Search::best(10).taste(&Taste::new());
    assert_eq!(recommended(&shop, "white_t-shirt", &search), plain);
}

#[test]
fn a_taste_can_be_read_stored_and_explained() {
    let shop = shop();
    let mut taste = Taste::new();
    assert_eq!(taste.to_string(), "has no clear preference yet");
    for category in ["trousers", "jeans", "skirt", "shorts"] {
        taste
            .like(&shop, [&format!("navy_plain_{category}")])
            .unwrap();
    }
    assert_eq!(taste.to_string(), "prefers navy, avoids prints");

    let json = serde_json::to_string(&taste).unwrap();
    assert!(json.len() < 4000, "{} bytes", json.len());
    let stored: Taste = serde_json::from_str(&json).unwrap();
    assert_eq!(stored, taste);
    let newer = json.replace("\"version\":1", "\"version\":2");
    assert_fails(serde_json::from_str::<Taste>(&newer), &["upgrade"]);

    let top = garment(&shop, "white_t-shirt");
    let bottom = garment(&shop, "navy_plain_jeans");
    let explained = stored.explain(&MODEL, top, bottom).unwrap();
    assert!(explained.taste > 0.5);
    assert_eq!(
        explained.explanation.score,
        MODEL.score(top, bottom).unwrap()
    );
    assert!(explained.to_string().contains("for navy"), "{explained}");

    assert_fails(taste.like(&shop, ["white_t-shirt", "kilt"]), &["kilt"]);
    assert_eq!(taste, stored);
}

#[test]
fn only_a_liked_kind_of_clash_passes() {
    let shop = shop();
    let blouse = "red_floral_blouse";
    let mut clashing = Vec::new();
    for item in shop
        .catalog()
        .iter()
        .filter(|item| item.id().contains("checked_skirt"))
    {
        let score = MODEL.score(garment(&shop, blouse), garment(&shop, item.id()));
        if score.unwrap().verdict == Verdict::Clash {
            clashing.push(item.id());
        }
    }
    let liked = clashing[0];
    let everything = Search::best(200);

    // Liking both garments, each by itself, is not liking them together.
    let mut taste = Taste::new();
    taste.like(&shop, [blouse]).unwrap();
    taste.like(&shop, [liked]).unwrap();
    let found = recommended(&shop, blouse, &everything.clone().taste(&taste));
    assert!(clashing.iter().all(|id| !found.iter().any(|own| own == id)));

    taste.like(&shop, [blouse, liked]).unwrap();
    let found = recommended(&shop, blouse, &everything.clone().taste(&taste));
    assert!(found.iter().any(|id| id == liked));
    let explained = taste.explain(&MODEL, garment(&shop, blouse), garment(&shop, liked));
    assert_eq!(explained.unwrap().personal_verdict, Verdict::Passable);

    taste.dislike(&shop, [blouse, liked]).unwrap();
    let found = recommended(&shop, blouse, &everything.taste(&taste));
    assert!(!found.iter().any(|id| id == liked));
}

#[test]
fn what_was_turned_down_is_not_planned() {
    let wardrobe = wardrobe(EVERYDAY);
    let options = PlanOptions::new().days(9, Day::new());
    let mut taste = Taste::new();
    taste.dislike(&wardrobe, ["white_shirt"]).unwrap();
    taste
        .dislike(&wardrobe, ["grey_t-shirt", "blue_jeans"])
        .unwrap();
    let search = Search::new().taste(&taste);
    for plan in [
        wardrobe.plan(&options, &search),
        wardrobe.pack(&options, &search),
    ] {
        for day in &plan.unwrap().days {
            let worn = ids(day);
            assert!(!worn.contains(&"white_shirt"), "{day}");
            assert!(
                !(worn.contains(&"grey_t-shirt") && worn.contains(&"blue_jeans")),
                "{day}"
            );
        }
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn the_terms_add_up_to_the_score(
        feedback in prop::collection::vec((any::<bool>(), prop::collection::vec(0..20usize, 1..4)), 0..12),
        outfit in prop::collection::vec(0..20usize, 1..5),
    ) {
        let wardrobe = wardrobe(EVERYDAY);
        let all: Vec<&str> = EVERYDAY.split_whitespace().collect();
        let mut taste = Taste::new();
        for (is_liked, numbers) in feedback {
            let garments = numbers.iter().map(|&number| all[number]);
            if is_liked {
                taste.like(&wardrobe, garments).unwrap();
            } else {
                taste.dislike(&wardrobe, garments).unwrap();
            }
        }
        let garments: Vec<_> = outfit.iter().map(|&number| garment(&wardrobe, all[number])).collect();
        let sum: f32 = taste.terms(garments.clone()).iter().map(|term| term.value).sum();
        prop_assert!((sum - taste.score(garments)).abs() < 1e-4);
    }
}
