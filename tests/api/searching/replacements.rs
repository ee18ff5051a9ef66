//! What to wear instead of one garment of a pair.

use sartor::{Recommender, Search};

use crate::planted::{self, MODELS};

#[test]
fn suggestions_make_the_change_stay_close_and_score_higher() {
    let shop = Recommender::new(&MODELS[0], planted::catalog(1)).unwrap();
    for [top, good, bad] in planted::triplets(30, 1) {
        let suggestions = shop.suggest(&top, &bad, &Search::best(3).keep(0)).unwrap();
        let kept = shop.catalog().representation(&top).unwrap();
        let replaced = shop.catalog().representation(&bad).unwrap();
        assert_eq!(suggestions.alternatives.len(), 3);
        for found in &suggestions.alternatives {
            let garment = found.item.representation().unwrap();
            assert_eq!(garment.most_likely("season"), kept.most_likely("season"));
            let score = MODELS[0].score(kept, garment).unwrap();
            assert!((found.score.value - score.value).abs() < 1e-4);
            assert!(found.score.value > suggestions.score.value);
        }
        let closest = suggestions.alternatives[0].item.representation().unwrap();
        assert!(
            closest.most_likely("colour") == replaced.most_likely("colour")
                || closest.most_likely("pattern") == replaced.most_likely("pattern")
        );

        let for_a_good_pair = shop.suggest(&top, &good, &Search::best(3)).unwrap();
        assert!(for_a_good_pair.alternatives.is_empty());
        let filtered_out = shop.suggest(&top, &bad, &Search::best(3).filter(|_| false));
        assert!(filtered_out.unwrap().alternatives.is_empty());
    }
}
