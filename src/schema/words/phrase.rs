//! What the words of a title, a type or a tag mean together.

use super::lexicon::{Meaning, Noun};
use super::tokens::Tokens;
use crate::facts::{Age, Gender};
use crate::schema::{Label, Schema};

/// What a token or a run of tokens does in its phrase.
#[derive(Clone, Copy)]
enum Word<'a> {
    /// The vocabulary has it.
    Known(&'a Meaning),
    /// The vocabulary lacks it. It is often part of a brand or of a product's name.
    Unknown,
    /// It is too short to matter, as a size or a model's number is.
    Minor,
    /// It joins alternatives, as in `Coats & Jackets`.
    And,
    /// It ends a clause, as a comma does.
    Break,
    /// It starts an aside that cannot rename the product, as `in` and `for` do.
    Aside,
    /// It starts an aside about a part of the product.
    With,
}

/// A noun that says what a product is.
#[derive(Clone, Debug)]
pub struct Head<'a> {
    pub noun: Noun,
    /// What it implies, as `jeans` implies denim.
    pub labels: &'a [Label],
    /// Its position among the words.
    position: usize,
}

/// A text with the meaning of each of its words.
pub struct Phrase<'a> {
    schema: &'a Schema,
    tokens: Tokens,
    words: Vec<Word<'a>>,
    /// For each word, the token after its last.
    ends: Vec<usize>,
}

impl<'a> Phrase<'a> {
    pub fn new(schema: &'a Schema, text: &str) -> Self {
        Self::without_brand(schema, text, None)
    }

    /// Reads a title, in which the brand's name means nothing.
    pub fn without_brand(schema: &'a Schema, text: &str, brand: Option<&str>) -> Self {
        let tokens = Tokens::new(text);
        let brand = brand.and_then(|brand| tokens.find(&Tokens::new(brand)));
        let lexicon = schema.lexicon();
        let mut words = Vec::with_capacity(tokens.len());
        let mut ends = Vec::with_capacity(tokens.len());
        let mut start = 0;
        while start < tokens.len() {
            let limit = match &brand {
                Some(brand) if start < brand.start => brand.start,
                _ => tokens.len(),
            };
            if let Some(brand) = brand.as_ref().filter(|brand| brand.start == start) {
                words.push(Word::Minor);
                start = brand.end;
            } else if let Some((meaning, end)) = lexicon.longest(&tokens, start, limit) {
                words.push(Word::Known(meaning));
                start = end;
            } else {
                words.push(unknown_word(tokens.joined(start..start + 1)));
                start += 1;
            }
            ends.push(start);
        }
        Self {
            schema,
            tokens,
            words,
            ends,
        }
    }

    /// The nouns that say what the product is: one, or one for each alternative in a list such as
    /// `Coats & Jackets`.
    ///
    /// English puts that noun last, so a `shirt dress` is a dress and a `dress shirt` is a shirt.
    /// The first clause that has a noun counts, so a `dress with belt` is a dress.
    pub fn heads(&self) -> Vec<Head<'a>> {
        let mut heads = Vec::new();
        let mut current: Option<Head> = None;
        let mut weak = None;
        for (position, word) in self.words.iter().enumerate() {
            match word {
                Word::Known(meaning) => {
                    let Some(noun) = meaning.noun else { continue };
                    let head = Head {
                        noun,
                        labels: &meaning.labels,
                        position,
                    };
                    if !noun.weak {
                        current = Some(head.after(current));
                    } else if self.ends_clause(position) {
                        weak = Some(head);
                    }
                }
                Word::And => heads.extend(current.take()),
                Word::Break | Word::Aside | Word::With => {
                    heads.extend(current.take());
                    if !heads.is_empty() || (weak.is_some() && !matches!(word, Word::Break)) {
                        break;
                    }
                }
                Word::Unknown | Word::Minor => {}
            }
        }
        heads.extend(current);
        if heads.is_empty() {
            heads.extend(weak);
        }
        heads
    }

    /// Whether no unknown word follows in the same clause. In `Oxford Street map` one does, and
    /// it is likelier than `Oxford` to be the noun.
    fn ends_clause(&self, position: usize) -> bool {
        for word in &self.words[position + 1..] {
            match word {
                Word::Unknown => return false,
                Word::Known(_) | Word::Minor => {}
                Word::And | Word::Break | Word::Aside | Word::With => break,
            }
        }
        true
    }

    /// A head's own text, in lower case.
    pub fn text_of(&self, head: &Head) -> String {
        let start = match head.position {
            0 => 0,
            position => self.ends[position - 1],
        };
        let mut words = Vec::new();
        for token in start..self.ends[head.position] {
            words.push(self.tokens.joined(token..token + 1));
        }
        words.join(" ")
    }

    /// Whether the vocabulary has any of its words, even one that gives no label.
    pub fn has_known_word(&self) -> bool {
        self.words.iter().any(|word| matches!(word, Word::Known(_)))
    }

    /// Every label that the words give, in order, even if they only describe a part.
    pub fn all_labels(&self) -> Vec<Label> {
        let mut labels = Vec::new();
        for word in &self.words {
            if let Word::Known(meaning) = word {
                labels.extend(&meaning.labels);
            }
        }
        labels
    }

    /// The labels that a title gives the product as a whole.
    pub fn labels(&self) -> Vec<Label> {
        let colour = self.schema.colour();
        let fabric = self.schema.fabric();
        let mut labels = Vec::new();
        let mut in_aside = false;
        for (position, word) in self.words.iter().enumerate() {
            match word {
                Word::With => in_aside = true,
                Word::Break | Word::Aside => in_aside = false,
                Word::Known(meaning) => {
                    let is_colour = meaning.gives(colour);
                    let is_material = is_colour || meaning.gives(fabric);
                    let next = self.meaning(position + 1);
                    let of_part = in_aside || next.is_some_and(|next| next.part);
                    let describes_part = is_material && of_part;
                    let is_name = is_colour && self.starts_name(position);
                    if !describes_part && !is_name {
                        labels.extend(&meaning.labels);
                    }
                }
                _ => {}
            }
        }
        labels
    }

    fn meaning(&self, position: usize) -> Option<&'a Meaning> {
        match self.words.get(position) {
            Some(Word::Known(meaning)) => Some(meaning),
            _ => None,
        }
    }

    /// Whether the colour word at this position is the start of a name, as in `Red Fox Men's Black
    /// Shoes`. It is if an unknown word follows it, and the audience or a colour comes later.
    fn starts_name(&self, position: usize) -> bool {
        if !matches!(self.words.get(position + 1), Some(Word::Unknown)) {
            return false;
        }
        // After the audience, shops name colours and no longer the brand.
        let has_audience_before = (0..position)
            .filter_map(|earlier| self.meaning(earlier))
            .any(|meaning| meaning.gender.is_some());
        if has_audience_before {
            return false;
        }
        for later in position + 2..self.words.len() {
            if matches!(self.words[later], Word::With) {
                break;
            }
            if let Some(meaning) = self.meaning(later) {
                let after_aside = matches!(self.words[later - 1], Word::Aside | Word::Break);
                let is_audience = meaning.gender.is_some() && !after_aside;
                if is_audience || meaning.gives(self.schema.colour()) {
                    return true;
                }
            }
        }
        false
    }

    /// The gender that the first such word gives. `Men & Women` is unisex.
    pub fn gender(&self) -> Option<Gender> {
        let mut found = None;
        for (position, word) in self.words.iter().enumerate() {
            let Word::Known(Meaning {
                gender: Some(gender),
                ..
            }) = word
            else {
                continue;
            };
            let Some(first) = found else {
                found = Some(*gender);
                continue;
            };
            let is_listed = match self.words[position - 1] {
                Word::And | Word::Break => position >= 2 && self.has_gender(position - 2),
                _ => self.has_gender(position - 1),
            };
            if *gender == Gender::Unisex || (is_listed && *gender != first) {
                return Some(Gender::Unisex);
            }
        }
        found
    }

    fn has_gender(&self, position: usize) -> bool {
        self.meaning(position)
            .is_some_and(|meaning| meaning.gender.is_some())
    }

    /// The age that the words give. `Baby girls` are babies, but a `women's baby rib tee` and a
    /// `men's Lost Boys tee` are for adults.
    pub fn age(&self) -> Option<Age> {
        let mut youngest: Option<Age> = None;
        let mut of_gender = None;
        for word in &self.words {
            let Word::Known(meaning) = word else { continue };
            let Some(age) = meaning.age else { continue };
            if meaning.gender.is_some() {
                of_gender = of_gender.or(Some(age));
            }
            youngest = Some(youngest.map_or(age, |youngest| youngest.min(age)));
        }
        if of_gender == Some(Age::Adult) {
            return of_gender;
        }
        youngest
    }
}

impl Head<'_> {
    /// This noun when it follows another. A general one such as `shoes` in `sneaker shoes` adds
    /// nothing to the one before it.
    fn after(self, earlier: Option<Self>) -> Self {
        let is_general = self.noun.category.is_none() || self.noun.broad;
        match earlier {
            Some(earlier)
                if is_general
                    && earlier.noun.role.is_some()
                    && earlier.noun.role == self.noun.role
                    && earlier.noun.category.is_some()
                    && !earlier.noun.broad =>
            {
                earlier
            }
            _ => self,
        }
    }
}

impl Meaning {
    fn gives(&self, attribute: Option<usize>) -> bool {
        self.labels
            .iter()
            .any(|label| Some(label.attribute) == attribute)
    }
}

fn unknown_word(word: &str) -> Word<'static> {
    match word {
        "and" | "/" | "or" | "y" | "und" | "et" => Word::And,
        "," => Word::Break,
        "in" | "for" | "by" | "from" | "aus" | "en" | "para" | "pour" => Word::Aside,
        "with" | "w" | "featuring" | "con" | "mit" | "avec" => Word::With,
        _ if word.len() <= 2 || word.contains(|c: char| c.is_ascii_digit()) => Word::Minor,
        _ => Word::Unknown,
    }
}

/// The words for the fibre with the largest share in a composition such as `60% linen, 40% cotton`
/// or `Cotton 40% Linen 60%`. A lining that is listed after the shell does not count.
pub fn main_fibre(text: &str) -> Option<&str> {
    let mut shares = Vec::new();
    let mut names = Vec::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('%') {
        let before = before.trim_end();
        let name = before.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        shares.push(before[name.len()..].parse::<f32>().ok()?);
        names.push(name);
        rest = after;
    }
    // If a word follows the last share then each share comes before its fibre.
    if rest.trim_start().starts_with(char::is_alphabetic) {
        names.push(rest);
        names.remove(0);
    }
    let mut main = None;
    let mut largest = 0.0;
    let mut total = 0.0;
    for (name, share) in names.into_iter().zip(shares) {
        if total < 99.0 && share > largest {
            main = Some(name);
            largest = share;
        }
        total += share;
    }
    main
}
