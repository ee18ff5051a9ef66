//! What the image tower knows about each part of a photo.
//!
//! The tower cuts an image into a grid of square patches, and carries a vector for each of them,
//! its token, through its layers. The embedding pools those of the last layer.

use super::embedding::Embedding;

/// Which tokens to keep, and for which images.
pub(crate) struct TokenRequest<'a> {
    /// How many layers each wanted set of tokens has passed through. A number past the tower's
    /// depth means its last layer.
    pub layers: &'a [usize],
    /// Says from an image's embedding whether its tokens are needed. Only those are read out,
    /// which spares a GPU the transfer.
    pub wanted: &'a (dyn Fn(&Embedding) -> bool + Sync),
}

/// One image's tokens, as the layers left them and not normalised.
pub(crate) struct PatchTokens {
    /// The number of patches along each side of the image.
    pub side: usize,
    /// The length of a token.
    pub width: usize,
    /// For each requested layer, `[side * side, width]`, with the patches in reading order.
    pub layers: Vec<Vec<f32>>,
}

/// What the image tower made of one image.
pub(crate) struct Encoded {
    pub embedding: Embedding,
    /// These are present if a [`TokenRequest`] wanted them.
    pub tokens: Option<PatchTokens>,
}
