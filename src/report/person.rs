//! A photo of a person on a page, with a box around each garment.
