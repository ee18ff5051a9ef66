//! Fetches a pinned part into the cache: locked, resumable, verified, then renamed into place.
//!
//! The `hf-hub` crate is not used, because it checks neither an answer's status nor a file's
//! hash, and needs an asynchronous runtime.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use ring::digest::{Context, SHA256};
use safetensors::tensor::Metadata;
use ureq::http::StatusCode;
use url::Url;

use super::hub::Hub;
use super::pinned::{Part, Span};
use crate::error::{Cause, Error, Result};
use crate::http::{self, Failure, Headers};
use crate::progress::{Cancel, Listener, Stage};

/// How often a request is repeated with no new byte arriving.
const RETRIES: usize = 5;
const BUFFER_BYTES: usize = 1 << 20;

pub struct Download<'a> {
    hub: &'a Hub,
    part: &'a Part,
    listener: &'a Listener,
    cancel: &'a Cancel,
    agent: ureq::Agent,
    /// Where the bytes gather until they have been verified.
    partial_path: PathBuf,
}

impl<'a> Download<'a> {
    pub fn new(hub: &'a Hub, part: &'a Part, listener: &'a Listener, cancel: &'a Cancel) -> Self {
        Self {
            hub,
            part,
            listener,
            cancel,
            agent: http::config().build().new_agent(),
            partial_path: hub.blob_path(part).with_extension("sartor-incomplete"),
        }
    }

    /// Puts the part in the cache, and returns its path there.
    pub fn install(&self) -> Result<PathBuf> {
        let lock_path = self.hub.lock_path(self.part);
        let path = self.hub.snapshot_path(self.part.name);
        for file in [&lock_path, &self.partial_path, &path] {
            if let Some(folder) = file.parent() {
                fs::create_dir_all(folder).map_err(Error::io(folder))?;
            }
        }
        let lock = File::create(&lock_path).map_err(Error::io(&lock_path))?;
        lock.lock().map_err(Error::io(&lock_path))?;
        // Another process may have fetched it while this one waited for the lock.
        if let Some(path) = self.hub.find(self.part) {
            return Ok(path);
        }
        self.complete_partial_file()?;
        self.move_into_place(&path).map_err(Error::io(&path))?;
        Ok(path)
    }

    fn complete_partial_file(&self) -> Result<()> {
        let io_error = Error::io(&self.partial_path);
        let header = self.own_header()?;
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&self.partial_path)
            .map_err(io_error)?;
        file.write_all(&header).map_err(io_error)?;

        let content = &self.part.content;
        let content_start = header.len() as u64;
        let already_held = file.seek(SeekFrom::End(0)).map_err(io_error)? - content_start;
        self.transfer(content, already_held, &mut file, self.listener)?;

        file.seek(SeekFrom::Start(content_start))
            .map_err(io_error)?;
        if let Err(error) = self.verify(content, &mut file) {
            fs::remove_file(&self.partial_path).map_err(io_error)?;
            return Err(error);
        }
        file.sync_all().map_err(io_error)
    }

    /// The bytes that make a tower's tensors a safetensors file of their own.
    fn own_header(&self) -> Result<Vec<u8>> {
        let Some(span) = &self.part.header else {
            return Ok(Vec::new());
        };
        let mut whole_header = Vec::new();
        self.transfer(span, 0, &mut whole_header, &Listener::default())?;
        self.verify(span, &mut Cursor::new(&whole_header))?;
        // A header counts its offsets from its own end.
        let content = &self.part.content.bytes;
        let start = (content.start - span.bytes.end) as usize;
        let end = (content.end - span.bytes.end) as usize;
        header_for(&whole_header, start..end).map_err(|cause| self.failed(cause))
    }

    /// Writes the bytes of `span` after the first `done` to `out`, over as many connections as
    /// that takes.
    fn transfer(
        &self,
        span: &Span,
        mut done: u64,
        out: &mut impl Write,
        listener: &Listener,
    ) -> Result<()> {
        let mut buffer = vec![0; BUFFER_BYTES];
        let mut connection = None;
        while done < span.length() {
            listener.report(Stage::Download, done as usize, span.length() as usize);
            let wanted = span.bytes.start + done..span.bytes.end;
            // Each read has its own retries, so a line that keeps dropping still gets there.
            let outcome = http::retry(RETRIES, || {
                self.cancel.check().map_err(Failure::permanent)?;
                let mut body = match connection.take() {
                    Some(body) => body,
                    None => self.connect(wanted.clone())?,
                };
                let count = body.read(&mut buffer)?;
                if count == 0 {
                    return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
                }
                connection = Some(body);
                Ok(count)
            });
            self.cancel.check()?;
            let count = outcome.map_err(|failure| self.failed(failure))?;
            out.write_all(&buffer[..count])
                .map_err(Error::io(&self.partial_path))?;
            done += count as u64;
        }
        listener.report(Stage::Download, done as usize, done as usize);
        Ok(())
    }

    /// A reader of these bytes of the remote file.
    fn connect(&self, bytes: Range<u64>) -> Result<impl Read + use<>, Failure> {
        let url = self.hub.url(self.part);
        let response = http::get(&self.agent, &url, |hop| Ok(self.headers(hop, &bytes)))?;
        let ignored_the_range = response.status() != StatusCode::PARTIAL_CONTENT;
        let mut body = response.into_body().into_reader();
        if ignored_the_range {
            io::copy(&mut body.by_ref().take(bytes.start), &mut io::sink())?;
        }
        Ok(body.take(bytes.end - bytes.start))
    }

    fn headers(&self, url: &Url, bytes: &Range<u64>) -> Headers {
        let mut headers = vec![("Range", format!("bytes={}-{}", bytes.start, bytes.end - 1))];
        // The hub redirects to storage on other hosts, which must not learn the token.
        let is_the_hub =
            Url::parse(&self.hub.endpoint).is_ok_and(|hub| hub.origin() == url.origin());
        if let Some(token) = &self.hub.token
            && is_the_hub
        {
            headers.push(("Authorization", format!("Bearer {token}")));
        }
        headers
    }

    fn verify(&self, span: &Span, bytes: &mut impl Read) -> Result<()> {
        let found = sha256(bytes).map_err(Error::io(&self.partial_path))?;
        if found != span.sha256 {
            return Err(self.failed("the bytes that arrived are not the pinned file"));
        }
        Ok(())
    }

    /// Lays the file out as Hugging Face's client does, so that its cache tools understand it.
    #[cfg(unix)]
    fn move_into_place(&self, path: &Path) -> io::Result<()> {
        fs::rename(&self.partial_path, self.hub.blob_path(self.part))?;
        if path.symlink_metadata().is_ok() {
            fs::remove_file(path)?;
        }
        std::os::unix::fs::symlink(Path::new("../../blobs").join(self.part.blob), path)
    }

    #[cfg(not(unix))]
    fn move_into_place(&self, path: &Path) -> io::Result<()> {
        fs::rename(&self.partial_path, path)
    }

    fn failed(&self, cause: impl Into<Cause>) -> Error {
        Error::Download {
            url: self.hub.url(self.part),
            source: cause.into(),
        }
    }
}

/// A safetensors header for only those tensors of `whole_header` that lie in `data`.
fn header_for(whole_header: &[u8], data: Range<usize>) -> Result<Vec<u8>, Cause> {
    // A header is its length as eight bytes, and then JSON.
    let whole: Metadata = serde_json::from_slice(&whole_header[size_of::<u64>()..])?;
    let mut kept = std::collections::BTreeMap::new();
    for (name, tensor) in whole.tensors() {
        let (start, end) = tensor.data_offsets;
        if data.contains(&start) {
            let mut tensor = tensor.clone();
            tensor.data_offsets = (start - data.start, end - data.start);
            kept.insert(name, tensor);
        }
    }
    let json = serde_json::to_vec(&kept)?;
    let mut header = (json.len() as u64).to_le_bytes().to_vec();
    header.extend(json);
    Ok(header)
}

/// This uses `ring`, whose assembly is as fast in a debug build.
pub(super) fn sha256(bytes: &mut impl Read) -> io::Result<String> {
    let mut digest = Context::new(&SHA256);
    let mut buffer = vec![0; BUFFER_BYTES];
    loop {
        let count = bytes.read(&mut buffer)?;
        if count == 0 {
            break;
        }
        digest.update(&buffer[..count]);
    }
    let mut hex = String::new();
    for byte in digest.finish().as_ref() {
        hex += &format!("{byte:02x}");
    }
    Ok(hex)
}
