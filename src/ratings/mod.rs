//! Pairs that someone has rated, which teach a model what clashes and why.

mod read;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::{Aspect, Verdict};

/// One pair of items, by id, and how well they go together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rating {
    /// One item's id.
    pub first: String,
    /// The other item's id.
    pub second: String,
    /// 5 is a classic, 4 plainly goes, 3 is passable, 2 is awkward and 1 is a clear clash.
    pub rating: u8,
    /// What is wrong with the pair, where that is known.
    #[serde(default)]
    pub reasons: Vec<Aspect>,
}

impl Rating {
    pub(crate) const BEST: u8 = 5;
    const YES: u8 = 4;
    const PASSABLE: u8 = 3;
    const NO: u8 = 2;

    /// A rating from 1 to 5.
    pub fn new(first: impl Into<String>, second: impl Into<String>, rating: u8) -> Self {
        Self {
            first: first.into(),
            second: second.into(),
            rating,
            reasons: Vec::new(),
        }
    }

    /// A yes, which counts as 4, or a no, which counts as 2.
    pub fn yes_or_no(first: impl Into<String>, second: impl Into<String>, goes: bool) -> Self {
        Self::new(first, second, if goes { Self::YES } else { Self::NO })
    }

    /// Adds something that is wrong with the pair.
    pub fn reason(mut self, reason: Aspect) -> Self {
        self.reasons.push(reason);
        self
    }

    /// Good for a 4 or a 5, and a clash for a 1 or a 2.
    pub fn verdict(&self) -> Verdict {
        match self.rating {
            Self::YES.. => Verdict::Good,
            Self::PASSABLE => Verdict::Passable,
            _ => Verdict::Clash,
        }
    }
}

/// Rated pairs, to train a model on with [`TrainOptions::ratings`](crate::TrainOptions::ratings)
/// or to judge one by with [`evaluate_ratings`](crate::evaluate_ratings).
///
/// ```
/// use sartor::{Aspect, Rating, Ratings};
///
/// let ratings = Ratings::new([
///     Rating::new("oxford", "chinos", 5),
///     Rating::yes_or_no("blazer", "joggers", false).reason(Aspect::Formality),
/// ])?;
/// assert_eq!(ratings.len(), 2);
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Rating>")]
pub struct Ratings(Vec<Rating>);

impl Ratings {
    /// These ratings. One that is not from 1 to 5 is an error.
    pub fn new(ratings: impl IntoIterator<Item = Rating>) -> Result<Self> {
        let ratings = Vec::from_iter(ratings);
        for rated in &ratings {
            if !(1..=Rating::BEST).contains(&rated.rating) {
                let pair = format!("the rating of {:?} with {:?}", rated.first, rated.second);
                return Err(Error::invalid(
                    &pair,
                    format!("{} is not from 1 to 5", rated.rating),
                ));
            }
        }
        Ok(Self(ratings))
    }

    /// The number of rated pairs.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The rated pairs.
    pub fn iter(&self) -> std::slice::Iter<'_, Rating> {
        self.0.iter()
    }
}

impl TryFrom<Vec<Rating>> for Ratings {
    type Error = Error;

    fn try_from(ratings: Vec<Rating>) -> Result<Self> {
        Self::new(ratings)
    }
}
