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
    get_in_environment(agent, url, headers_for, |name| std::env::var(name).ok())
}

/// As [`get`], where `variable` reads the environment, so that tests can make one up.
fn get_in_environment(
    agent: &Agent,
    url: &str,
    headers_for: impl Fn(&Url) -> Result<Headers, Failure>,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Response<Body>, Failure> {
    let mut url = Url::parse(url).map_err(Failure::permanent)?;
    for _ in 0..=MAX_REDIRECTS {
        let mut request = agent.get(url.as_str());
        for (name, value) in headers_for(&url)? {
            request = request.header(name, value);
        }
        let proxy = proxy::for_url(&url, &variable)?;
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

/// The proxy and the server behind it are both mocks on loopback.
#[cfg(test)]
mod tests {
    use super::mock::{Server, answer};
    use super::*;

    fn fetch(url: &str, environment: &[(&str, &str)]) -> Result<String, Failure> {
        let mut response = get_in_environment(
            &config().build().new_agent(),
            url,
            |_| Ok(vec![("Authorization", "Bearer made-up".into())]),
            |name| {
                let (_, value) = environment.iter().find(|(own, _)| *own == name)?;
                Some(value.to_string())
            },
        )?;
        Ok(response.body_mut().read_to_string()?)
    }

    #[test]
    fn each_address_of_a_redirect_gets_its_own_proxy() {
        let hub = Server::start(vec![answer("200 OK", "not through the proxy")]);
        let storage = Server::start(vec![answer("200 OK", "weights")]);
        let redirect = format!("302 Found\r\nLocation: {}/blob", storage.url);
        let proxy = Server::start(vec![answer(&redirect, "")]);
        let environment = [
            ("HTTP_PROXY", proxy.url.as_str()),
            ("NO_PROXY", storage.url.trim_start_matches("http://")),
        ];
        let url = format!("{}/file", hub.url);
        assert_eq!(fetch(&url, &environment).unwrap(), "weights");
        assert!(proxy.requests()[0].starts_with(&format!("get {url} ")));
        assert!(storage.requests()[0].starts_with("get /blob "));
    }

    #[test]
    fn a_secure_address_is_tunnelled_and_the_proxy_sees_only_its_own_password() {
        let hub = Server::start(vec![String::new()]);
        let host = hub.url.trim_start_matches("http://");
        let proxy = Server::start(vec![answer("407 Proxy Authentication Required", "")]);
        let address = proxy.url.replace("//", "//me:p%40ss@");
        let outcome = fetch(
            &format!("https://{host}/file"),
            &[("HTTPS_PROXY", &address)],
        );
        let message = outcome.unwrap_err().to_string();
        assert!(
            message.contains("proxy") && message.contains("407"),
            "{message}"
        );

        let request = &proxy.requests()[0];
        assert!(
            request.starts_with(&format!("connect {host} ")),
            "{request}"
        );
        // This is `me:p@ss` in Base64, and the mock has put it in lower case.
        assert!(request.contains("proxy-authorization: basic bwu6cebzcw=="));
        assert!(!request.contains("made-up"));
    }
}
