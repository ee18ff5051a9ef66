//! Garments from words.
