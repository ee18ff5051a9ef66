//! SigLIP: photos and phrases to embeddings.
//!
//! The network is written once, in `siglip`, over the few operations in `ops`. `kernel` chooses
//! among three implementations of those: `plain` for any Burn device, `portable` for any CPU, and
//! `packed` for CPUs with AVX-512 and bf16.

mod builder;
mod embedding;
mod kernel;
mod loading;
mod ops;
#[cfg(target_arch = "x86_64")]
mod packed;
mod patches;
mod plain;
mod portable;
mod siglip;
mod stream;
mod weights;
#[cfg(feature = "words")]
mod words;

use std::sync::Arc;

use burn::tensor::Device;
use image::RgbImage;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result, require};
use crate::photo::Photo;
pub use crate::simd::InstructionSet;
use crate::simd::Simd;
pub use builder::EncoderBuilder;
pub use embedding::Embedding;
use kernel::AnyOps;
pub use kernel::Kernel;
use loading::LoadOnce;
pub(crate) use patches::{Encoded, PatchTokens, TokenRequest};
use siglip::ImageModel;
pub(crate) use stream::Prepared;
use weights::pinned;

/// The frozen network that turns a photo into an [`Embedding`]: SigLIP base, at 224 pixels.
///
/// It has two halves, called towers: one reads photos, and the other reads phrases.
/// [`AttributeClassifier::pretrained`](crate::AttributeClassifier::pretrained) makes its own
/// encoder. Clones share the weights.
#[derive(Clone)]
pub struct Encoder {
    shared: Arc<Shared>,
}

struct Shared {
    settings: EncoderBuilder,
    simd: Simd,
    pool: Option<ThreadPool>,
    image_tower: LoadOnce<Box<dyn ImageModel>>,
    #[cfg(feature = "words")]
    phrase_reader: LoadOnce<words::PhraseReader>,
}

impl EncoderBuilder {
    /// The encoder. Its weights are fetched and loaded when they are first needed, or by
    /// [`Encoder::load`].
    pub fn build(self) -> Result<Encoder> {
        let mut pool = None;
        if let Some(threads) = self.threads {
            let in_range = (1..=1024).contains(&threads);
            require(in_range, "threads", "must be from 1 to 1024")?;
            pool = Some(thread_pool(threads)?);
        }
        let simd = match self.instruction_set {
            None => Simd::best(),
            Some(set) => Simd::new(set).ok_or_else(|| {
                Error::invalid("instruction_set", format!("this CPU lacks {set:?}"))
            })?,
        };
        let shared = Shared {
            settings: self,
            simd,
            pool,
            image_tower: LoadOnce::new(),
            #[cfg(feature = "words")]
            phrase_reader: LoadOnce::new(),
        };
        Ok(Encoder {
            shared: Arc::new(shared),
        })
    }
}

fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| Error::invalid("threads", cause))
}

impl std::fmt::Debug for Encoder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Encoder").field(self.settings()).finish()
    }
}

impl Encoder {
    /// The default settings on this device.
    pub fn builder(device: &Device) -> EncoderBuilder {
        EncoderBuilder::new(device)
    }

    /// Downloads and loads the image tower now, so that the first photo does not wait for it.
    pub fn load(&self) -> Result<()> {
        self.image_tower()?;
        Ok(())
    }

    /// The code that this encoder runs on.
    pub fn kernel(&self) -> Kernel {
        self.ops().kernel()
    }

    /// The CPU instructions that its kernel was chosen for.
    pub fn instruction_set(&self) -> InstructionSet {
        self.shared.simd.instruction_set()
    }

    /// The embedding of one photo.
    pub fn embed<'a>(&self, photo: impl Into<Photo<'a>>) -> Result<Embedding> {
        let pixels = photo.into().pixels(self.input_side()?)?;
        let mut encoded = self.encode(&[pixels], None)?;
        Ok(encoded.remove(0).embedding)
    }

    /// The embedding of each photo, or why it has none. Only a few photos are in memory at once.
    ///
    /// # Errors
    /// The outer error is the encoder's own: no weights, a failed device, or cancellation.
    pub fn embed_batch<'a>(
        &self,
        photos: impl IntoIterator<Item = impl Into<Photo<'a>>>,
    ) -> Result<Vec<Result<Embedding>>> {
        let photos: Vec<Photo> = photos.into_iter().map(Into::into).collect();
        let mut embeddings = Vec::with_capacity(photos.len());
        self.stream(
            &photos,
            |photo, side| Ok(((), Prepared::Pixels(photo.pixels(side)?))),
            |chunk| {
                for outcome in chunk {
                    embeddings.push(outcome.map(|((), embedding)| embedding));
                }
                Ok(())
            },
        )?;
        Ok(embeddings)
    }

    /// Encodes images whose sides are [`Self::input_side`]. Those that `request` wants come with
    /// their patch tokens.
    pub(crate) fn encode(
        &self,
        images: &[RgbImage],
        request: Option<&TokenRequest>,
    ) -> Result<Vec<Encoded>> {
        self.settings().cancel.check()?;
        if images.is_empty() {
            return Ok(Vec::new());
        }
        let tower = self.image_tower()?;
        self.on_pool(|| tower.encode(images, request))
    }

    /// The width and height in pixels of the images that it takes.
    pub(crate) fn input_side(&self) -> Result<u32> {
        match self.settings().folder {
            None => Ok(pinned::IMAGE_SIDE),
            Some(_) => Ok(self.image_tower()?.input_side() as u32),
        }
    }

    /// The checksum that this encoder's photo embeddings carry.
    pub(crate) fn checksum(&self) -> Result<u32> {
        match self.settings().folder {
            None => Ok(pinned::IMAGE_TOWER.checksum),
            Some(_) => Ok(self.image_tower()?.checksum()),
        }
    }

    pub(crate) fn device(&self) -> &Device {
        &self.settings().device
    }

    /// Runs `work` where its parallel parts will use this encoder's threads.
    pub(crate) fn on_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.shared.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    fn settings(&self) -> &EncoderBuilder {
        &self.shared.settings
    }

    fn ops(&self) -> AnyOps {
        AnyOps::choose(self.device(), self.settings().max_kernel, self.shared.simd)
    }
}
