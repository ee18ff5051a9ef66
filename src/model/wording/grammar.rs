//! The little English grammar that sentences about garments need.

/// Jeans and boots are plural. A dress is not.
pub fn is_plural(noun: &str) -> bool {
    noun.ends_with('s') && !noun.ends_with("ss")
}

/// The form of a verb that agrees with the noun.
pub fn agreeing<'a>(noun: &str, singular: &'a str, plural: &'a str) -> &'a str {
    if is_plural(noun) { plural } else { singular }
}

/// "a skirt", "an orange top" or "jeans".
pub fn indefinite(noun: &str) -> String {
    if is_plural(noun) {
        noun.into()
    } else if noun.starts_with(['a', 'e', 'i', 'o', 'u']) {
        format!("an {noun}")
    } else {
        format!("a {noun}")
    }
}

/// "the skirt's" without the article, or "jeans'".
pub fn possessive(noun: &str) -> String {
    format!("{noun}{}", agreeing(noun, "'s", "'"))
}

/// The noun with an adjective before it, unless the noun says that already.
pub fn with_adjective(adjective: Option<&str>, noun: &str) -> String {
    match adjective {
        Some(adjective) if !noun.contains(adjective) => format!("{adjective} {noun}"),
        _ => noun.into(),
    }
}

pub fn capitalised(sentence: &str) -> String {
    let mut letters = sentence.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    }
}

#[test]
fn articles_and_verbs_agree_with_garments() {
    let nouns = ["dress", "orange top", "jeans"];
    assert_eq!(nouns.map(indefinite), ["a dress", "an orange top", "jeans"]);
    assert_eq!(nouns.map(possessive), ["dress's", "orange top's", "jeans'"]);
    assert_eq!(
        with_adjective(Some("leather"), "leather jacket"),
        "leather jacket"
    );
}
