//! Finds the garments that a person wears in a photo.
