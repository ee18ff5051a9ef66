//! What every shop knows about a product: its price, its availability and who it is for.

use serde::{Deserialize, Serialize};

/// What a shop says about a product, apart from how it looks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Facts {}
