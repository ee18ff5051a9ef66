//! Dresses a person: occasion, weather, plans, packing, purchases and taste.
