//! Fetching over HTTP, for the encoder's weights and for a catalogue's photos.

#[cfg(test)]
pub mod mock;
mod proxy;
mod retry;

use std::sync::Arc;
use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Body};
use url::Url;

pub use retry::{Failure, retry};

const MAX_REDIRECTS: usize = 10;

/// The names and values of a request's headers.
pub type Headers = Vec<(&'static str, String)>;

/// The settings that [`get`] needs of an agent. A caller may add limits of its own.
pub fn config() -> ConfigBuilder<AgentScope> {
    #[allow(
        deprecated,
        reason = "it lacks post-quantum secrecy, which public files do not need"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider)
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .user_agent(concat!("sartor/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_per_read(Some(Duration::from_secs(300)))
        .http_status_as_error(false)
        .max_redirects(0)
}

/// Makes one attempt at `url`, and returns the answer if its status is a success.
///
/// Redirects are followed here and not by the agent, because each address may need another proxy
/// and other headers. `headers_for` is asked about each address, and may refuse it.
pub fn get(
    agent: &Agent,
    url: &str,
    headers_for: impl Fn(&Url) -> Result<Headers, Failure>,
) -> Result<Response<Body>, Failure> {
    let mut url = Url::parse(url).map_err(Failure::permanent)?;
    for _ in 0..=MAX_REDIRECTS {
        let mut request = agent.get(url.as_str());
        for (name, value) in headers_for(&url)? {
            request = request.header(name, value);
        }
        let proxy = proxy::for_url(&url, |name| std::env::var(name).ok())?;
        let response = request.config().proxy(proxy).build().call()?;
        if response.status().is_success() {
            return Ok(response);
        }
        match redirect_target(&response) {
            Some(location) => url = url.join(&location).map_err(Failure::permanent)?,
            None => return Err(Failure::from_status(&response)),
        }
    }
    Err(Failure::permanent("too many redirects"))
}

fn redirect_target(response: &Response<Body>) -> Option<String> {
    let status = response.status();
    if !status.is_redirection() || status == StatusCode::NOT_MODIFIED {
        return None;
    }
    let location = response.headers().get("location")?;
    Some(String::from_utf8_lossy(location.as_bytes()).into_owned())
}
