//! Fetches a pinned file into the cache: locked, resumable, verified, then renamed into place.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ring::digest::{Context, SHA256};
use ureq::tls::{RootCerts, TlsConfig};

use super::hub::{Hub, Pinned};
use crate::error::{Cause, Error, Result};
use crate::progress::{Listener, Stage};
use crate::store::parent;

pub fn install(
    cache: &Path,
    file: &Pinned,
    url: &str,
    path: &Path,
    listener: &Listener,
) -> Result<()> {
    let lock_path = cache
        .join(".locks")
        .join(Hub::folder_name())
        .join(format!("{}.lock", file.etag));
    let blob = cache.join(Hub::folder_name()).join("blobs").join(file.etag);
    for folder in [parent(&lock_path), parent(&blob), parent(path)] {
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
    }
    let lock = File::create(&lock_path).map_err(Error::io(&lock_path))?;
    lock.lock().map_err(Error::io(&lock_path))?;
    if file.is_at(path) {
        // Another process fetched it while this one waited.
        return Ok(());
    }
    let partial = blob.with_extension("sartor-incomplete");
    download(file, url, &partial, listener)?;
    let place = || {
        cfg_select! {
            unix => {
                fs::rename(&partial, &blob)?;
                _ = fs::remove_file(path);
                std::os::unix::fs::symlink(Path::new("../../blobs").join(file.etag), path)
            }
            _ => fs::rename(&partial, path)
        }
    };
    place().map_err(Error::io(path))
}

fn download(file: &Pinned, url: &str, partial: &Path, listener: &Listener) -> Result<()> {
    let io = Error::io(partial);
    let failed = |source: Cause| Error::Download {
        url: url.into(),
        source,
    };
    let mut out = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(partial)
        .map_err(io)?;
    let held = out.metadata().map_err(io)?.len();
    let (mut body, resumed) =
        request(url, if held < file.bytes as u64 { held } else { 0 }).map_err(failed)?;
    if !resumed {
        out.set_len(0).map_err(io)?;
    }
    let mut done = out.seek(std::io::SeekFrom::End(0)).map_err(io)? as usize;
    let mut buffer = vec![0; 1 << 20];
    while done < file.bytes {
        listener.report(Stage::Download, done, file.bytes);
        let count = body
            .read(&mut buffer)
            .map_err(|cause| failed(cause.into()))?;
        if count == 0 {
            break;
        }
        out.write_all(&buffer[..count]).map_err(io)?;
        done += count;
    }
    if sha256(&mut out, &mut buffer).map_err(io)? != file.sha256 {
        fs::remove_file(partial).map_err(io)?;
        return Err(failed(
            format!("the {done} bytes that arrived are not the pinned file").into(),
        ));
    }
    listener.report(Stage::Download, done, file.bytes);
    out.sync_all().map_err(io)
}

/// The body, and whether it starts at `start` and not at 0.
fn request(url: &str, start: u64) -> Result<(impl Read, bool), Cause> {
    #[allow(
        deprecated,
        reason = "it lacks post-quantum secrecy, which a public, pinned file does not need"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider);
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("sartor/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_per_read(Some(Duration::from_secs(300)));
    let mut request = config.build().new_agent().get(url);
    if start > 0 {
        request = request.header("Range", format!("bytes={start}-"));
    }
    let response = request.call()?;
    let resumed = response.status() == 206;
    Ok((response.into_body().into_reader(), resumed))
}

/// With ring, whose assembly is as fast in a debug build.
fn sha256(file: &mut File, buffer: &mut [u8]) -> std::io::Result<String> {
    let mut digest = Context::new(&SHA256);
    file.rewind()?;
    loop {
        match file.read(buffer)? {
            0 => {
                return Ok(digest
                    .finish()
                    .as_ref()
                    .iter()
                    .map(|byte| format!("{byte:02x}"))
                    .collect());
            }
            count => digest.update(&buffer[..count]),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::BufRead;
    use std::net::TcpListener;

    use super::*;

    const FILE: Pinned = Pinned {
        name: "abc",
        etag: "etag",
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        bytes: 3,
    };
    const WHOLE: &str = "200 OK\r\nContent-Length: 3\r\n\r\nabc";

    /// A hub on loopback that gives each answer once, and then returns the requests.
    fn serve(
        cache: &Path,
        answers: &'static [&str],
    ) -> (Hub, std::thread::JoinHandle<Vec<String>>) {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = Hub {
            cache: cache.into(),
            endpoint: format!("http://{}", socket.local_addr().unwrap()),
            offline: false,
        };
        let answer = move |answer| {
            let mut stream = socket.accept().unwrap().0;
            let lines = std::io::BufReader::new(&stream).lines().map(Result::unwrap);
            let request: String = lines.take_while(|line| !line.is_empty()).collect();
            write!(stream, "HTTP/1.1 {answer}").unwrap();
            request.to_lowercase()
        };
        (
            hub,
            std::thread::spawn(move || answers.iter().map(answer).collect()),
        )
    }

    #[test]
    fn error_pages_are_never_cached() {
        let cache = tempfile::tempdir().unwrap();
        let answers = &[
            "503 Busy\r\nContent-Length: 0\r\n\r\n",
            "200 OK\r\nContent-Length: 3\r\n\r\n<p>",
            WHOLE,
        ];
        let (hub, _) = serve(cache.path(), answers);
        let fetch = || hub.fetch(&FILE, &Listener::default());
        assert!(fetch().unwrap_err().to_string().contains("503"));
        assert!(
            fetch()
                .unwrap_err()
                .to_string()
                .contains("not the pinned file")
        );
        assert_eq!(fs::read(fetch().unwrap()).unwrap(), b"abc");
    }

    #[test]
    fn a_broken_download_resumes_and_then_works_offline() {
        let cache = tempfile::tempdir().unwrap();
        let answers = &[
            "200 OK\r\nContent-Length: 3\r\n\r\na",
            "206 Partial\r\nContent-Length: 2\r\n\r\nbc",
        ];
        let (hub, requests) = serve(cache.path(), answers);
        let offline = Hub {
            cache: hub.cache.clone(),
            endpoint: hub.endpoint.clone(),
            offline: true,
        };
        let quiet = Listener::default();
        assert!(matches!(
            hub.fetch(&FILE, &quiet),
            Err(Error::Download { .. })
        ));
        assert!(matches!(
            offline.fetch(&FILE, &quiet),
            Err(Error::Offline { .. })
        ));
        hub.fetch(&FILE, &quiet).unwrap();
        assert!(requests.join().unwrap()[1].contains("range: bytes=1-"));
        assert_eq!(
            fs::read(offline.fetch(&FILE, &quiet).unwrap()).unwrap(),
            b"abc"
        );
    }

    #[test]
    fn first_uses_at_once_download_once() {
        let cache = tempfile::tempdir().unwrap();
        let (hub, _) = serve(cache.path(), &[WHOLE]);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    assert_eq!(
                        fs::read(hub.fetch(&FILE, &Listener::default()).unwrap()).unwrap(),
                        b"abc"
                    )
                });
            }
        });
    }
}
