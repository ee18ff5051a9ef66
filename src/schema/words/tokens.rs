//! Splits a text into words, in a spelling that ignores case, accents and hyphens.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Only so much of a text is read. Titles and types are far shorter.
const MAX_CHARACTERS: usize = 1000;
/// From here on are the scripts that put no space between words, such as Chinese.
const FIRST_IDEOGRAPH: char = '\u{2e80}';

/// A text as a row of tokens: words, `and`, `/`, and `,` for any mark that ends a clause.
///
/// The tokens are written one after another with nothing between them. So any run of tokens is a
/// slice of the text, and `t-shirt`, `T shirt` and `tshirt` are all the same slice.
#[derive(Default)]
pub struct Tokens {
    text: String,
    /// Where each token ends in `text`.
    ends: Vec<usize>,
}

impl Tokens {
    pub fn new(text: &str) -> Self {
        let mut tokens = Self {
            text: String::with_capacity(text.len().min(MAX_CHARACTERS)),
            ends: Vec::with_capacity(16),
        };
        if text.is_ascii() {
            tokens.read(text.chars());
        } else {
            // These marks would otherwise decompose into a space and into letters.
            tokens.read(
                text.replace('´', "")
                    .replace(['™', '®'], " ")
                    .nfkd()
                    .filter(|&c| !is_combining_mark(c)),
            );
        }
        tokens
    }

    fn read(&mut self, characters: impl Iterator<Item = char>) {
        let mut previous = ' ';
        for c in characters.take(MAX_CHARACTERS) {
            match c {
                'a'..='z' | '0'..='9' => self.text.push(c),
                '\'' | '’' | '`' => {}
                '&' | '+' => self.add_mark("and"),
                '/' => self.add_mark("/"),
                '-' if previous == ' ' => self.add_mark(","),
                ',' | ';' | ':' | '|' | '(' | ')' | '[' | ']' | '–' | '—' => self.add_mark(","),
                _ if !c.is_alphanumeric() => self.end_token(),
                _ if c >= FIRST_IDEOGRAPH => self.add_mark(c.encode_utf8(&mut [0; 4])),
                _ => self.text.extend(c.to_lowercase()),
            }
            previous = c;
        }
        self.end_token();
    }

    fn add_mark(&mut self, mark: &str) {
        self.end_token();
        self.text.push_str(mark);
        self.end_token();
    }

    fn end_token(&mut self) {
        if self.text.len() > self.ends.last().copied().unwrap_or(0) {
            self.ends.push(self.text.len());
        }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// These tokens, joined. There must be at least one.
    pub fn joined(&self, tokens: Range<usize>) -> &str {
        let start = match tokens.start {
            0 => 0,
            position => self.ends[position - 1],
        };
        &self.text[start..self.ends[tokens.end - 1]]
    }

    /// All the tokens, joined.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The first run of tokens that spells the same as `other`.
    pub fn find(&self, other: &Self) -> Option<Range<usize>> {
        for start in 0..self.len() {
            for end in start + 1..=self.len() {
                let run = self.joined(start..end);
                if run == other.text {
                    return Some(start..end);
                }
                if !other.text.starts_with(run) {
                    break;
                }
            }
        }
        None
    }
}

/// The words of a text in lower case, without numbers, marks and single letters.
pub fn plain_words(text: &str) -> Vec<String> {
    let tokens = Tokens::new(text);
    let mut words = Vec::new();
    for position in 0..tokens.len() {
        let word = tokens.joined(position..position + 1);
        if word.len() > 1 && word != "and" && word.chars().all(char::is_alphabetic) {
            words.push(word.to_string());
        }
    }
    words
}
