//! Downloads the photos that a table gives as URLs.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ureq::Agent;
use ureq::unversioned::transport::DefaultConnector;

use super::address::{self, PublicResolver};
use super::options::Fetcher;
use crate::error::{Result, require};
use crate::http::{self, Failure};
use crate::progress::Cancel;

/// Image servers choose a format by this. These are the quickest to decode.
const ACCEPT: &str = "image/jpeg,image/png,image/webp,*/*;q=0.5";

/// How photos at URLs are downloaded, for
/// [`DescribeOptions::download`](crate::DescribeOptions::download).
///
/// ```no_run
/// use sartor::{AttributeClassifier, Catalog, DescribeOptions, Download};
///
/// let classifier = AttributeClassifier::pretrained(&sartor::cpu())?;
/// let options = DescribeOptions::new().download(Download::new()).save_to("shop.sartor");
/// Catalog::open("products_export.csv")?.describe_with(&classifier, &options)?;
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Download {
    connections: usize,
    retries: usize,
    timeout: Duration,
    max_bytes: u64,
    allow_private: bool,
}

impl Default for Download {
    fn default() -> Self {
        Self {
            connections: 6,
            retries: 3,
            timeout: Duration::from_secs(30),
            max_bytes: 32 << 20,
            allow_private: false,
        }
    }
}

impl Download {
    /// Six photos at a time from public addresses, with three retries, 30 seconds and 32 MiB each.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many photos are downloaded at once, from 1 to 64.
    pub fn connections(mut self, connections: usize) -> Self {
        self.connections = connections;
        self
    }

    /// How often a timeout, a dropped connection or a busy server is tried again.
    pub fn retries(mut self, retries: usize) -> Self {
        self.retries = retries;
        self
    }

    /// The longest that one request may take, with its whole answer.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The size of the largest photo that is accepted.
    pub fn max_bytes(mut self, max_bytes: u64) -> Self {
        self.max_bytes = max_bytes;
        self
    }

    /// Also fetches from this machine and from private networks. Whoever wrote the table can then
    /// send requests to them, so allow it only for a table that you trust.
    pub fn allow_private(mut self, allow_private: bool) -> Self {
        self.allow_private = allow_private;
        self
    }

    pub(super) fn fetcher(&self, cancel: Cancel) -> Result<Fetcher> {
        require(
            (1..=64).contains(&self.connections),
            "connections",
            "must be from 1 to 64",
        )?;
        require(!self.timeout.is_zero(), "timeout", "must be more than 0")?;
        let config = http::config()
            .timeout_global(Some(self.timeout))
            .max_idle_connections(self.connections)
            .max_idle_connections_per_host(self.connections)
            .build();
        let agent = if self.allow_private {
            Agent::new_with_config(config)
        } else {
            Agent::with_parts(config, DefaultConnector::new(), PublicResolver::default())
        };
        let client = Client {
            agent,
            settings: self.clone(),
            cancel,
        };
        Ok(Fetcher {
            fetch: Arc::new(move |url| Ok(client.download(url)?)),
            at_once: self.connections,
        })
    }
}

struct Client {
    agent: Agent,
    settings: Download,
    cancel: Cancel,
}

impl Client {
    fn download(&self, url: &str) -> Result<Vec<u8>, Failure> {
        http::retry(self.settings.retries, || self.attempt(url))
    }

    fn attempt(&self, url: &str) -> Result<Vec<u8>, Failure> {
        self.cancel.check().map_err(Failure::permanent)?;
        let mut response = http::get(&self.agent, url, |hop| {
            address::check(hop, self.settings.allow_private)?;
            Ok(vec![("Accept", ACCEPT.into())])
        })?;

        let limit = self.settings.max_bytes;
        let body = response.body_mut();
        if body.content_length().is_some_and(|length| length > limit) {
            return Err(too_large(limit));
        }
        // A server need not say how much it will send, so one byte too many is asked for.
        let mut bytes = Vec::new();
        body.as_reader()
            .take(limit.saturating_add(1))
            .read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit {
            return Err(too_large(limit));
        }
        Ok(bytes)
    }
}

fn too_large(limit: u64) -> Failure {
    Failure::permanent(format!("it is larger than the limit of {limit} bytes"))
}

/// These connect only to a server of their own, on loopback.
#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;
    use crate::http::mock::{Server, answer};

    fn download(settings: Download, url: &str) -> Result<String, String> {
        let fetcher = settings.fetcher(Cancel::new()).unwrap();
        match (fetcher.fetch)(url) {
            Ok(bytes) => Ok(String::from_utf8(bytes).unwrap()),
            Err(error) => Err(error.to_string()),
        }
    }

    fn trusting() -> Download {
        Download::new().allow_private(true)
    }

    #[test]
    fn loopback_is_not_contacted_by_default() {
        let server = Server::start(vec![answer("200 OK", "photo")]);
        let message = download(Download::new(), &server.url).unwrap_err();
        assert!(message.contains("not a public address"), "{message}");

        // The resolver refuses it by itself too, as it must if a name changes its address.
        let config = http::config().proxy(None).build();
        let agent = Agent::with_parts(config, DefaultConnector::new(), PublicResolver::default());
        let message = agent.get(&server.url).call().unwrap_err().to_string();
        assert!(message.contains("not a public address"), "{message}");
        assert!(server.requests().is_empty());
    }

    #[test]
    fn the_users_own_proxy_may_be_on_a_private_address() {
        let shop = Server::start(vec![answer("404 Not Found", "")]);
        let proxy = Server::start(vec![answer("200 OK", "photo")]);
        let setting = ureq::Proxy::new(&proxy.url).unwrap();
        let config = http::config().proxy(Some(setting)).build();
        let agent = Agent::with_parts(config, DefaultConnector::new(), PublicResolver::default());
        let mut response = agent.get(&shop.url).call().unwrap();
        assert_eq!(response.body_mut().read_to_string().unwrap(), "photo");
    }

    #[test]
    fn a_busy_server_a_dropped_connection_and_a_redirect_are_got_past() {
        let server = Server::start(vec![
            answer("503 Busy", ""),
            answer("200 OK", "photo").replace("photo", "ph"),
            answer("302 Found\r\nLocation: /elsewhere", ""),
            answer("200 OK", "photo"),
        ]);
        assert_eq!(download(trusting(), &server.url).unwrap(), "photo");
        assert!(server.requests()[3].starts_with("get /elsewhere"));
    }

    #[test]
    fn a_redirect_is_checked_as_the_first_address_was() {
        let server = Server::start(vec![answer("302 Found\r\nLocation: file:///photo.jpg", "")]);
        let message = download(trusting(), &server.url).unwrap_err();
        assert!(message.contains("only http and https"), "{message}");
    }

    #[test]
    fn a_missing_photo_is_asked_for_once() {
        let server = Server::start(vec![answer("404 Not Found", ""), answer("200 OK", "photo")]);
        assert!(
            download(trusting(), &server.url)
                .unwrap_err()
                .contains("404")
        );
    }

    #[test]
    fn a_photo_past_the_limit_is_refused_whether_or_not_its_length_is_given() {
        let unannounced = "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nphoto".to_string();
        for reply in [answer("200 OK", "photo"), unannounced] {
            let server = Server::start(vec![reply.clone(), reply]);
            let message = download(trusting().max_bytes(4), &server.url).unwrap_err();
            assert!(message.contains("limit of 4 bytes"), "{message}");
            assert_eq!(
                download(trusting().max_bytes(5), &server.url).unwrap(),
                "photo"
            );
        }
    }

    #[test]
    fn a_server_that_never_answers_is_given_up_on() {
        let silent = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", silent.local_addr().unwrap());
        let settings = trusting().retries(0).timeout(Duration::from_millis(50));
        assert!(download(settings, &url).unwrap_err().contains("timeout"));
    }
}
