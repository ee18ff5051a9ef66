//! Real wardrobes.
