//! Real exports and titles.
