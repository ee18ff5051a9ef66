//! Prices, and the many ways in which they are written.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result};

/// The currencies that are divided into thousandths, so that `1.250` is a little over one.
const THREE_DECIMALS: &[&str] = &["BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"];

/// An amount of money.
///
/// ```
/// use sartor::Price;
///
/// assert_eq!("1.299,50 €".parse::<Price>()?, Price::new(1299.5, "EUR"));
/// assert_eq!("19.99".parse::<Price>()?.currency, None);
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Price {
    /// The amount, in the currency's main unit.
    pub amount: f64,
    /// The currency's three-letter code, if the shop gave it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
}

impl Price {
    /// An amount in a currency such as `EUR`.
    pub fn new(amount: f64, currency: &str) -> Self {
        Self {
            amount,
            currency: Some(currency.to_uppercase()),
        }
    }

    /// Reads a price. `usual_currency` is its currency unless the text names another.
    pub(crate) fn read(text: &str, usual_currency: Option<&str>) -> Option<Self> {
        // Full-width digits become ordinary ones.
        let text: String = text.nfkc().collect();
        let mut start = text.find(|c: char| c.is_ascii_digit())?;
        // The point in `£.99` is a decimal mark, and the one in `Rs.99` is not.
        if let Some(symbol) = text[..start].strip_suffix('.')
            && !symbol.ends_with(char::is_alphabetic)
        {
            start -= 1;
        }
        let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        let before = &text[..start];
        if before.contains(['-', '('])
            || !could_be_currency(before)
            || !could_be_currency(&text[end..])
        {
            return None;
        }
        let currency = currency_code(before)
            .or_else(|| currency_code(&text[end..]))
            .or_else(|| usual_currency.and_then(currency_code));
        let has_thousandths = currency
            .as_deref()
            .is_some_and(|code| THREE_DECIMALS.contains(&code));
        let amount = read_amount(&text[start..end], has_thousandths)?;
        Some(Self { amount, currency })
    }
}

/// Whether what stands beside an amount is no more than a currency. In `#DIV/0!` and `50% off` it
/// is more.
fn could_be_currency(text: &str) -> bool {
    const LONGEST_NAME: usize = "dollars".len();
    text.trim().chars().count() <= LONGEST_NAME && !text.contains(['#', '%', '!', '?'])
}

/// The currency that a code or a symbol stands for. Many currencies share `$`, `¥` and `kr`, so
/// those stand for none.
fn currency_code(text: &str) -> Option<String> {
    let text = text.trim();
    if text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return Some(text.to_uppercase());
    }
    let code = match text {
        "€" => "EUR",
        "£" => "GBP",
        "₹" => "INR",
        "₩" => "KRW",
        "₺" => "TRY",
        "₴" => "UAH",
        "₪" => "ILS",
        "zł" => "PLN",
        "US$" => "USD",
        "R$" => "BRL",
        "A$" | "AU$" => "AUD",
        "C$" | "CA$" => "CAD",
        _ => return None,
    };
    Some(code.into())
}

/// Reads a number whose decimal mark is a point or a comma, and whose thousands may be grouped.
fn read_amount(text: &str, has_thousandths: bool) -> Option<f64> {
    if text.contains(['e', 'E']) {
        return text.parse().ok().filter(|amount: &f64| amount.is_finite());
    }
    let (whole, fraction) = match find_decimal_mark(text, has_thousandths) {
        Some(position) => (&text[..position], &text[position + 1..]),
        None => (text, ""),
    };
    let groups: Vec<&str> = whole.split([' ', '.', ',', '\'', '’']).collect();
    if !are_thousands(&groups) {
        return None;
    }
    let plain = format!("{}.{fraction}", groups.concat());
    plain.parse().ok().filter(|amount: &f64| amount.is_finite())
}

/// Whether these are the groups of one number, and not two prices or a date such as `01.02.2026`.
/// India puts two digits in each group but the last, as in `1,23,456`.
fn are_thousands(groups: &[&str]) -> bool {
    let [first, middle @ .., last] = groups else {
        return true;
    };
    let has_full_middle = middle.iter().all(|group| matches!(group.len(), 2 | 3));
    first.len() <= 3 && has_full_middle && last.len() == 3
}

/// The last point or comma is the decimal mark, unless it starts a group of thousands. Prices
/// have two decimals, so `1,299` and `1.299` both mean a little under thirteen hundred.
fn find_decimal_mark(text: &str, has_thousandths: bool) -> Option<usize> {
    let position = text.rfind(['.', ','])?;
    let whole = &text[..position];
    let mark = &text[position..=position];
    if whole.contains(mark) {
        return None;
    }
    let digits_after = text.len() - position - 1;
    let could_be_group = (1..=3).contains(&whole.len()) && !whole.starts_with('0');
    if digits_after == 3 && could_be_group && !has_thousandths {
        return None;
    }
    Some(position)
}

impl FromStr for Price {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::read(text.trim(), None).ok_or_else(|| {
            Error::invalid(
                "price",
                format!("{text:?} is not an amount such as 19.99 EUR"),
            )
        })
    }
}

impl fmt::Display for Price {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.currency.as_deref() {
            Some(code) if THREE_DECIMALS.contains(&code) => write!(f, "{:.3} {code}", self.amount),
            Some(code) => write!(f, "{:.2} {code}", self.amount),
            None => write!(f, "{:.2}", self.amount),
        }
    }
}
