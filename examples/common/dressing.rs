//! The flags for an occasion, the weather and a person's taste.
