//! What the finder can say that a point of a photo shows.

/// The roles that it finds, from the outermost layer of the upper body down to the accessories.
/// A role's position here is also its class.
pub const ROLES: [&str; 6] = ["outerwear", "top", "dress", "bottom", "shoes", "bag"];

pub const OUTERWEAR: usize = 0;
pub const TOP: usize = 1;
pub const DRESS: usize = 2;
pub const BOTTOM: usize = 3;
pub const SHOES: usize = 4;
pub const BAG: usize = 5;

/// The main person's skin and hair.
pub const BODY: usize = 6;
/// Things that the main person wears but that have no role, such as a hat, a scarf or tights.
pub const ACCESSORY: usize = 7;
/// Everything else. That includes passers-by, and garments that nobody is wearing.
pub const BACKGROUND: usize = 8;

pub const CLASSES: usize = 9;

/// Whether two roles are the same, or are both worn on the upper body. One can pass for the other
/// there: an overshirt is a top or a jacket, and half a dress looks like a top.
pub fn are_alike(first: usize, second: usize) -> bool {
    let upper = [OUTERWEAR, TOP, DRESS];
    first == second || (upper.contains(&first) && upper.contains(&second))
}
