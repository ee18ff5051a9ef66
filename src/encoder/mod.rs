//! SigLIP: photos and phrases to embeddings.

#[cfg(feature = "download")]
mod download;
mod embedding;
mod hub;
mod kernel;
mod ops;
#[cfg(target_arch = "x86_64")]
mod packed;
mod plain;
mod portable;
mod siglip;
#[cfg(feature = "words")]
mod words;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use burn::tensor::Device;
use image::RgbImage;
use rayon::prelude::*;

use crate::error::{Error, Result, require};
use crate::photo::Photo;
use crate::progress::{Listener, Progress, Stage};
use crate::store::TensorFile;
pub use embedding::Embedding;
pub use kernel::Kernel;
use kernel::{AnyOps, with_ops};
use siglip::{ImageTower, Tower};

/// Photos in flight for each thread, which bounds memory.
const PHOTOS_PER_THREAD: usize = 16;

/// Settings for an [`Encoder`], from [`Encoder::builder`].
#[derive(Clone, Debug)]
pub struct EncoderBuilder {
    device: Device,
    folder: Option<PathBuf>,
    offline: bool,
    threads: Option<usize>,
    max_kernel: Kernel,
    listener: Listener,
}

impl EncoderBuilder {
    /// Reads `model.safetensors` from this folder, and never downloads. Heads made from words
    /// also need `tokenizer.json` there.
    pub fn weights_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: Some(folder.into()),
            ..self
        }
    }

    /// Uses only what is in the cache, as `HF_HUB_OFFLINE=1` does.
    pub fn offline(self, offline: bool) -> Self {
        Self { offline, ..self }
    }

    /// Runs on a pool of this many threads, in place of rayon's global one.
    pub fn threads(self, threads: usize) -> Self {
        Self {
            threads: Some(threads),
            ..self
        }
    }

    /// Uses nothing faster than this. Below [`Kernel::Amx`], the process is never asked for AMX.
    pub fn max_kernel(self, max_kernel: Kernel) -> Self {
        Self { max_kernel, ..self }
    }

    /// Reports downloads and batches. It may be called from any thread.
    pub fn progress(self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self {
            listener: Listener(Some(Arc::new(callback))),
            ..self
        }
    }

    /// The encoder. Its weights are fetched and loaded when they are first needed, or by
    /// [`Encoder::load`].
    pub fn build(self) -> Result<Encoder> {
        require(
            self.threads
                .is_none_or(|threads| (1..=1024).contains(&threads)),
            "threads",
            "must be from 1 to 1024",
        )?;
        let pool = self
            .threads
            .map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
        let pool = pool
            .transpose()
            .map_err(|cause| Error::invalid("threads", cause))?;
        Ok(Encoder(Arc::new(Shared {
            settings: self,
            pool,
            image: OnceLock::new(),
            loading: Mutex::new(()),
        })))
    }
}

/// The frozen network that turns a photo into an [`Embedding`]: SigLIP base, at 224 pixels.
///
/// [`AttributeClassifier::pretrained`](crate::AttributeClassifier::pretrained) makes its own.
/// Clones share the weights.
#[derive(Clone)]
pub struct Encoder(Arc<Shared>);

struct Shared {
    settings: EncoderBuilder,
    pool: Option<rayon::ThreadPool>,
    image: OnceLock<Box<dyn Tower<RgbImage>>>,
    loading: Mutex<()>,
}

impl std::fmt::Debug for Encoder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Encoder").field(&self.0.settings).finish()
    }
}

impl Encoder {
    /// The default settings on this device.
    pub fn builder(device: &Device) -> EncoderBuilder {
        let (device, listener) = (device.clone(), Listener::default());
        EncoderBuilder {
            device,
            folder: None,
            offline: false,
            threads: None,
            max_kernel: Kernel::Amx,
            listener,
        }
    }

    /// Downloads and loads the image tower now, so that the first photo does not wait for it.
    pub fn load(&self) -> Result<()> {
        self.image_tower().map(drop)
    }

    /// The code that this encoder runs on.
    pub fn kernel(&self) -> Kernel {
        self.ops().0
    }

    /// The embedding of one photo.
    pub fn embed<'a>(&self, photo: impl Into<Photo<'a>>) -> Result<Embedding> {
        let tower = self.image_tower()?;
        let pixels = photo.into().pixels(tower.input_size() as u32)?;
        Embedding::new(
            tower.checksum(),
            self.on_pool(|| tower.embed(&[pixels]))?.concat(),
        )
    }

    /// The embedding of each photo, or why it has none. Only a few photos are in memory at once.
    ///
    /// # Errors
    /// The outer error is the encoder's own: no weights, or a failed device.
    pub fn embed_batch<'a>(
        &self,
        photos: impl IntoIterator<Item = impl Into<Photo<'a>>>,
    ) -> Result<Vec<Result<Embedding>>> {
        let photos: Vec<Photo> = photos.into_iter().map(Into::into).collect();
        let mut results = Vec::with_capacity(photos.len());
        let prepare = |photo: &Photo, side| Ok(((), Prepared::Pixels(photo.pixels(side)?)));
        self.stream(&photos, prepare, |chunk| {
            results.extend(
                chunk
                    .into_iter()
                    .map(|result| result.map(|((), embedding)| embedding)),
            );
            Ok(())
        })?;
        Ok(results)
    }

    /// Encodes `sources` a chunk at a time, while the next chunk is prepared, and hands each
    /// chunk's results to `sink` in order. `prepare` is given the side that pixels must have.
    pub(crate) fn stream<S: Sync, T: Send>(
        &self,
        sources: &[S],
        prepare: impl Fn(&S, u32) -> Result<(T, Prepared)> + Sync,
        mut sink: impl FnMut(Vec<Result<(T, Embedding)>>) -> Result<()>,
    ) -> Result<()> {
        if sources.is_empty() {
            return Ok(());
        }
        let tower = self.image_tower()?;
        let prepare = |chunk: &[S]| {
            chunk
                .par_iter()
                .map(|source| prepare(source, tower.input_size() as u32))
                .collect()
        };
        let encode = |chunk: Vec<Result<(T, Prepared)>>| {
            let mut images = Vec::new();
            let mut set_aside = |(tag, prepared)| match prepared {
                Prepared::Known(embedding) => (tag, Some(embedding)),
                Prepared::Pixels(pixels) => {
                    images.push(pixels);
                    (tag, None)
                }
            };
            let waiting: Vec<_> = chunk
                .into_iter()
                .map(|prepared| prepared.map(&mut set_aside))
                .collect();
            let mut vectors = tower.embed(&images)?.into_iter();
            let mut fresh = || Embedding::new(tower.checksum(), vectors.next().unwrap_or_default());
            let mut finish =
                |(tag, known): (T, Option<_>)| Ok((tag, known.map_or_else(&mut fresh, Ok)?));
            Ok::<_, Error>(
                waiting
                    .into_iter()
                    .map(|waiting| waiting.and_then(&mut finish))
                    .collect(),
            )
        };
        let mut chunks =
            sources.chunks(PHOTOS_PER_THREAD * self.on_pool(rayon::current_num_threads));
        let (mut current, mut done): (Vec<_>, _) = (Vec::new(), 0);
        while done < sources.len() {
            self.0
                .settings
                .listener
                .report(Stage::Photos, done, sources.len());
            done += current.len();
            let upcoming = chunks.next().unwrap_or_default();
            let (encoded, next) =
                self.on_pool(|| rayon::join(|| encode(current), || prepare(upcoming)));
            sink(encoded?)?;
            current = next;
        }
        self.0.settings.listener.report(Stage::Photos, done, done);
        Ok(())
    }

    /// The checksum that this encoder's photo embeddings carry.
    pub(crate) fn checksum(&self) -> Result<u32> {
        match self.0.settings.folder {
            None => Ok(hub::IMAGE_CHECKSUM),
            Some(_) => Ok(self.image_tower()?.checksum()),
        }
    }

    pub(crate) fn device(&self) -> &Device {
        &self.0.settings.device
    }

    pub(crate) fn on_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.0.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    fn ops(&self) -> (Kernel, AnyOps) {
        AnyOps::choose(self.device(), self.0.settings.max_kernel)
    }

    fn file(&self, file: &hub::Pinned) -> Result<PathBuf> {
        let EncoderBuilder {
            folder,
            offline,
            listener,
            ..
        } = &self.0.settings;
        match folder {
            Some(folder) => Ok(folder.join(file.name)),
            None => hub::Hub::from_environment(*offline)?.fetch(file, listener),
        }
    }

    /// Loads a tower. One from the cache must have the checksum `pinned`.
    fn tower<Input>(
        &self,
        pinned: u32,
        load: impl FnOnce(&TensorFile, AnyOps) -> Result<Box<dyn Tower<Input>>> + Send,
    ) -> Result<Box<dyn Tower<Input>>> {
        let file = TensorFile::open(&self.file(&hub::WEIGHTS)?, "safetensors")?;
        // A pool of its own, waited for by a thread of its own. A rayon worker that waits runs
        // other jobs meanwhile, and one of those could be a photo that needs this same tower.
        let threads = self
            .0
            .settings
            .threads
            .unwrap_or_else(rayon::current_num_threads)
            .min(4);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .map_err(|cause| Error::invalid("threads", cause))?;
        let loaded = std::thread::scope(|scope| {
            scope
                .spawn(|| pool.install(|| load(&file, self.ops().1)))
                .join()
        });
        let tower = loaded.map_err(|_| {
            Error::Device("the device failed while the encoder was loaded".into())
        })??;
        if self.0.settings.folder.is_none() && tower.checksum() != pinned {
            return Err(Error::file(
                file.path(),
                "damaged in the cache; delete it, and it will be downloaded again",
            ));
        }
        Ok(tower)
    }

    fn image_tower(&self) -> Result<&dyn Tower<RgbImage>> {
        let _only_loader = self
            .0
            .loading
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(tower) = self.0.image.get() {
            return Ok(tower.as_ref());
        }
        let tower = self.tower(
            hub::IMAGE_CHECKSUM,
            |file, ops| with_ops!(ops, ops => Ok(Box::new(ImageTower::load(file, ops)?))),
        )?;
        Ok(self.0.image.get_or_init(|| tower).as_ref())
    }
}

/// A photo on its way into [`Encoder::stream`].
pub(crate) enum Prepared {
    Pixels(RgbImage),
    /// It has been encoded before.
    Known(Embedding),
}
