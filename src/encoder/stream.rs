//! Encodes any number of photos in bounded memory, decoding some while others are encoded.

use image::RgbImage;
use rayon::prelude::*;

use super::Encoder;
use super::embedding::Embedding;
use super::patches::{Encoded, TokenRequest};
use crate::error::Result;
use crate::progress::Stage;

/// The photos in flight for each thread, which bounds memory.
const PHOTOS_PER_THREAD: usize = 16;

/// A photo on its way into [`Encoder::stream`].
pub(crate) enum Prepared {
    Pixels(RgbImage),
    /// It has been encoded before.
    Known(Embedding),
}

impl Encoder {
    /// Encodes `sources` a chunk at a time, and hands each chunk's results to `sink` in order.
    ///
    /// `prepare` is given the side that pixels must have. It also returns a tag of the caller's,
    /// which comes back beside the embedding. The tower is loaded only if pixels arrive.
    pub(crate) fn stream<S: Sync, Tag: Send>(
        &self,
        sources: &[S],
        prepare: impl Fn(&S, u32) -> Result<(Tag, Prepared)> + Sync,
        mut sink: impl FnMut(Vec<Result<(Tag, Embedding)>>) -> Result<()>,
    ) -> Result<()> {
        self.stream_tokens(sources, None, prepare, |chunk| {
            let mut embeddings = Vec::with_capacity(chunk.len());
            for outcome in chunk {
                embeddings.push(outcome.map(|(tag, encoded)| (tag, encoded.embedding)));
            }
            sink(embeddings)
        })
    }

    /// As [`Self::stream`], with the patch tokens of the new photos that `request` wants.
    pub(crate) fn stream_tokens<S: Sync, Tag: Send>(
        &self,
        sources: &[S],
        request: Option<&TokenRequest>,
        prepare: impl Fn(&S, u32) -> Result<(Tag, Prepared)> + Sync,
        mut sink: impl FnMut(Vec<Result<(Tag, Encoded)>>) -> Result<()>,
    ) -> Result<()> {
        if sources.is_empty() {
            return Ok(());
        }
        let side = self.input_side()?;
        let listener = &self.settings().listener;
        let threads = self.on_pool(rayon::current_num_threads);
        let mut chunks = sources.chunks(PHOTOS_PER_THREAD * threads);
        let mut current = Vec::new();
        let mut done = 0;
        while done < sources.len() {
            // A download has progress of its own, so it comes before this chunk's is reported.
            if current.iter().any(has_pixels) {
                self.load()?;
            }
            if !current.is_empty() {
                listener.report(Stage::Photos, done, sources.len());
            }
            done += current.len();
            let upcoming = chunks.next().unwrap_or_default().par_iter();
            let (encoded, prepared) = self.on_pool(|| {
                rayon::join(
                    || self.encode_chunk(current, request),
                    || upcoming.map(|source| prepare(source, side)).collect(),
                )
            });
            sink(encoded?)?;
            current = prepared;
        }
        listener.report(Stage::Photos, done, done);
        Ok(())
    }

    fn encode_chunk<Tag>(
        &self,
        mut chunk: Vec<Result<(Tag, Prepared)>>,
        request: Option<&TokenRequest>,
    ) -> Result<Vec<Result<(Tag, Encoded)>>> {
        let mut images = Vec::new();
        for outcome in &mut chunk {
            if let Ok((_, Prepared::Pixels(pixels))) = outcome {
                images.push(std::mem::take(pixels));
            }
        }
        let mut fresh = self.encode(&images, request)?.into_iter();
        let mut results = Vec::with_capacity(chunk.len());
        for outcome in chunk {
            results.push(outcome.map(|(tag, prepared)| {
                let encoded = match prepared {
                    Prepared::Pixels(_) => fresh.next().expect("each image has a result"),
                    Prepared::Known(embedding) => Encoded {
                        embedding,
                        tokens: None,
                    },
                };
                (tag, encoded)
            }));
        }
        Ok(results)
    }
}

fn has_pixels<Tag>(outcome: &Result<(Tag, Prepared)>) -> bool {
    matches!(outcome, Ok((_, Prepared::Pixels(_))))
}
