//! Files of likes and dislikes.

use sartor::{Result, Taste};

use super::{EVERYDAY, wardrobe};
use crate::{Scratch, assert_fails};

/// Reads a file in which `SHIRT`, `JEANS` and `HOODIE` stand for ids.
fn read(text: &str) -> Result<Taste> {
    let text = text
        .replace("SHIRT", "white_shirt")
        .replace("JEANS", "blue_jeans")
        .replace("HOODIE", "grey_hoodie");
    let scratch = Scratch::new();
    Taste::read(scratch.write("feedback.csv", text), &wardrobe(EVERYDAY))
}

#[test]
fn every_natural_form_gives_the_same_taste() {
    let wardrobe = wardrobe(EVERYDAY);
    let mut expected = Taste::new();
    expected
        .like(&wardrobe, ["white_shirt", "blue_jeans"])
        .unwrap();
    expected.dislike(&wardrobe, ["grey_hoodie"]).unwrap();
    for text in [
        "items,like\nSHIRT JEANS,yes\nHOODIE,no\n",
        "Outfit;Feedback;Date\nSHIRT + JEANS;Like;2 May\nHOODIE;Dislike;3 May\n",
        "top,bottom,liked\nSHIRT,JEANS,1\nHOODIE,,0\n",
        "item 1,item 2,vote\nSHIRT,JEANS,+1\nJEANS,,0\nHOODIE,,-1\n",
        "id,first,second,rating\n1,SHIRT,JEANS,5\n2,JEANS,,3\n3,HOODIE,,1\n",
        "outfit,item,like\nmonday,SHIRT,👍\nmonday,JEANS,\ntuesday,HOODIE,👎\n",
        "likes,dislikes\nSHIRT|JEANS,HOODIE\n",
        "like,SHIRT,JEANS\ndislike,HOODIE,\n",
        "SHIRT JEANS\tTRUE\nHOODIE\tFALSE\n",
        r#"{"likes": [["SHIRT", "JEANS"]], "dislikes": ["HOODIE"]}"#,
        &serde_json::to_string(&expected).unwrap(),
    ] {
        assert_eq!(read(text).unwrap(), expected, "{text}");
    }
    assert_eq!(read("item,like\n").unwrap(), Taste::new());
}

#[test]
fn a_doubtful_file_is_refused_with_its_row() {
    assert_fails(read("item,like\nSHIRT,yes\nkilt,no\n"), &["row 3", "kilt"]);
    assert_fails(read("item,like\nSHIRT,sort of\n"), &["row 2", "sort of"]);
    assert_fails(read("item,like\n,yes\n"), &["row 2"]);
    assert_fails(read("item,note\nSHIRT,soft\n"), &["like or dislike"]);
    assert_fails(read("item,rating\nSHIRT,1\n"), &["one star"]);
    assert_fails(read("item,rating\nSHIRT,9\n"), &["row 2", "9"]);
    assert_fails(
        read("outfit,item,like\na,SHIRT,1\na,JEANS,0\n"),
        &["row 3", "both"],
    );
    assert_fails(
        read("user,item,like\nu1,SHIRT,1\nu2,JEANS,0\n"),
        &["row 3", "one person"],
    );
    assert_fails(read(r#"{"colour": "navy"}"#), &["feedback.csv", "colour"]);
}
