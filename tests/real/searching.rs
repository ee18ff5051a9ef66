//! Searches of a real shop.
