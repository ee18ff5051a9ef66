//! Occasions, plans, packing, purchases and taste.
