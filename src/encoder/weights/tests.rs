//! Downloads from a mock hub on loopback.

use std::fs;

use tempfile::TempDir;

use super::pinned::{RemoteFile, Span};
use super::*;
use crate::http::mock::{Server, answer};
use crate::store::TensorFile;

/// The span of `file` from `start` on, with its true hash.
fn span(file: &str, start: usize, end: usize) -> Span {
    let sha256 = download::sha256(&mut &file.as_bytes()[start..end]).unwrap();
    Span {
        bytes: start as u64..end as u64,
        sha256: sha256.leak(),
    }
}

fn whole_file(content: &str) -> Part {
    Part {
        file: RemoteFile {
            name: "file",
            length: content.len() as u64,
        },
        name: "file",
        blob: "blob",
        header: None,
        content: span(content, 0, content.len()),
    }
}

/// A mock hub, and an empty cache.
struct Setup {
    server: Server,
    hub: Hub,
    _cache: TempDir,
}

impl Setup {
    fn new(answers: Vec<String>) -> Self {
        let server = Server::start(answers);
        let cache = tempfile::tempdir().unwrap();
        let hub = Hub {
            cache: cache.path().into(),
            endpoint: server.url.clone(),
            token: None,
            offline: false,
        };
        Self {
            server,
            hub,
            _cache: cache,
        }
    }

    fn fetch(&self, part: &Part) -> Result<PathBuf> {
        fetch(&self.hub, part, &Listener::default(), &Cancel::new())
    }

    /// Fetches a file that should hold `content`, and returns what it does hold.
    fn read(&self, content: &str) -> Result<String> {
        let path = self.fetch(&whole_file(content))?;
        Ok(fs::read_to_string(path).unwrap())
    }
}

/// An answer that promises more than it sends.
fn dropped(status: &str, body: &str) -> String {
    format!("HTTP/1.1 {status}\r\nContent-Length: 99\r\n\r\n{body}")
}

#[test]
fn a_busy_hub_is_tried_again() {
    let setup = Setup::new(vec![
        answer("503 Busy", ""),
        answer("429 Slow Down\r\nRetry-After: 0", ""),
        answer("408 Timeout", ""),
        String::new(),
        answer("200 OK", "abc"),
    ]);
    assert_eq!(setup.read("abc").unwrap(), "abc");
}

#[test]
fn retries_end_and_a_refusal_is_not_retried() {
    let busy = Setup::new(vec![answer("502 Bad Gateway", ""); 9]);
    assert!(busy.read("abc").unwrap_err().to_string().contains("502"));
    assert_eq!(busy.server.requests().len(), 6);

    let missing = Setup::new(vec![answer("404 Not Found", ""); 2]);
    assert!(missing.read("abc").unwrap_err().to_string().contains("404"));
    assert_eq!(missing.server.requests().len(), 1);
}

#[test]
fn a_line_that_drops_after_every_byte_still_gets_there() {
    let content = "abcdefghijkl";
    let mut answers = Vec::new();
    for letter in content.chars() {
        answers.push(dropped("206 Partial", &letter.to_string()));
    }
    let setup = Setup::new(answers);
    assert_eq!(setup.read(content).unwrap(), content);
    assert!(setup.server.requests()[7].contains("range: bytes=7-11"));
}

#[test]
fn an_error_page_is_never_cached() {
    let setup = Setup::new(vec![answer("200 OK", "<p>"), answer("200 OK", "abc")]);
    let message = setup.read("abc").unwrap_err().to_string();
    assert!(message.contains("not the pinned file"));
    assert_eq!(setup.read("abc").unwrap(), "abc");
}

#[test]
fn a_later_run_resumes_and_then_works_offline() {
    let mut setup = Setup::new(vec![
        dropped("200 OK", "a"),
        answer("403 Forbidden", ""),
        answer("206 Partial", "bc"),
    ]);
    assert!(matches!(setup.read("abc"), Err(Error::Download { .. })));
    setup.hub.offline = true;
    assert!(matches!(setup.read("abc"), Err(Error::Offline { .. })));
    setup.hub.offline = false;
    setup.read("abc").unwrap();
    assert!(setup.server.requests()[2].contains("range: bytes=1-2"));
    setup.hub.offline = true;
    assert_eq!(setup.read("abc").unwrap(), "abc");
}

#[test]
fn the_token_goes_to_the_hub_alone() {
    let storage = Server::start(vec![answer("200 OK", "abc")]);
    let mut setup = Setup::new(vec![
        answer("307 Moved\r\nLocation: /elsewhere", ""),
        answer(&format!("302 Found\r\nLocation: {}/x", storage.url), ""),
    ]);
    setup.hub.token = Some("made-up".into());
    assert_eq!(setup.read("abc").unwrap(), "abc");
    let requests = setup.server.requests();
    assert!(requests[0].contains("authorization: bearer made-up"));
    assert!(requests[1].contains("authorization: bearer made-up"));
    assert!(!storage.requests()[0].contains("made-up"));
    assert!(storage.requests()[0].contains("range: bytes=0-2"));
}

#[test]
fn first_uses_at_once_download_once() {
    let setup = Setup::new(vec![answer("200 OK", "abc")]);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(setup.read("abc").unwrap(), "abc"));
        }
    });
}

#[test]
fn a_cancelled_download_asks_for_nothing() {
    let setup = Setup::new(vec![answer("200 OK", "abc")]);
    let cancel = Cancel::new();
    cancel.cancel();
    let part = whole_file("abc");
    let outcome = fetch(&setup.hub, &part, &Listener::default(), &cancel);
    assert!(matches!(outcome, Err(Error::Cancelled)));
    assert!(setup.server.requests().is_empty());
}

#[test]
fn a_tower_is_fetched_alone_unless_the_whole_file_is_cached() {
    let json = r#"{"text":{"dtype":"U8","shape":[2],"data_offsets":[0,2]},"image":{"dtype":"U8","shape":[3],"data_offsets":[2,5]}}"#;
    let length = String::from_utf8((json.len() as u64).to_le_bytes().to_vec()).unwrap();
    let header = format!("{length}{json}");
    let file = format!("{header}abcde");
    let tower = Part {
        name: "tower",
        header: Some(span(&file, 0, header.len())),
        content: span(&file, file.len() - 3, file.len()),
        ..whole_file(&file)
    };

    let with_ranges = vec![answer("206 Partial", &header), answer("206 Partial", "cde")];
    let without_ranges = vec![answer("200 OK", &file); 2];
    for answers in [with_ranges, without_ranges] {
        let setup = Setup::new(answers);
        let path = setup.fetch(&tower).unwrap();
        let tensors = TensorFile::open(&path, "safetensors").unwrap();
        assert_eq!(tensors.names(), ["image"]);
        assert_eq!(tensors.read::<u8>("image", &[3]).unwrap().0, b"cde");
        assert_eq!(setup.fetch(&tower).unwrap(), path);
    }

    let setup = Setup::new(vec![answer("200 OK", &file)]);
    let whole = setup.fetch(&whole_file(&file)).unwrap();
    assert_eq!(setup.fetch(&tower).unwrap(), whole);
}
