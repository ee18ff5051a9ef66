//! The choice of a proxy, by the conventions that Python's HTTP clients follow.
//!
//! `ureq`'s own choice differs: it prefers `ALL_PROXY`, sends `https` addresses to `HTTP_PROXY`,
//! and goes direct without a word when a setting cannot be read.

use ureq::Proxy;
use url::Url;

use super::Failure;

/// The proxy for `url`, if the environment names one. `variable` reads the environment.
pub fn for_url(
    url: &Url,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>, Failure> {
    let exceptions = setting("no_proxy", &variable).unwrap_or_default();
    if exceptions.split(',').any(|entry| covers(entry, url)) {
        return Ok(None);
    }
    for name in [&format!("{}_proxy", url.scheme()), "all_proxy"] {
        let Some(address) = setting(name, &variable) else {
            continue;
        };
        // The message leaves the address out, because it may hold a password.
        let Ok(proxy) = Proxy::new(&address) else {
            let name = name.to_uppercase();
            return Err(Failure::permanent(format!(
                "{name} is not the address of a proxy"
            )));
        };
        return Ok(Some(proxy));
    }
    Ok(None)
}

/// The lower-case variable wins over the upper-case one, and an empty one counts as unset.
fn setting(name: &str, variable: impl Fn(&str) -> Option<String>) -> Option<String> {
    let value = variable(name).or_else(|| variable(&name.to_uppercase()))?;
    let value = value.trim();
    if value.is_empty() {
        return None;
    }
    Some(value.to_string())
}

/// Whether one entry of `NO_PROXY` names the host of `url`, or a domain above it.
fn covers(entry: &str, url: &Url) -> bool {
    let entry = entry.trim().to_lowercase();
    if entry == "*" {
        return true;
    }
    let domain = entry.trim_start_matches(['*', '.']);
    let host = url.host_str().unwrap_or_default();
    let port = url.port_or_known_default().unwrap_or_default();
    let spellings = [
        host.trim_matches(['[', ']']).to_string(),
        host.to_string(),
        format!("{host}:{port}"),
    ];
    let suffix = format!(".{domain}");
    !domain.is_empty()
        && spellings
            .iter()
            .any(|name| name == domain || name.ends_with(&suffix))
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    /// The host of the proxy that is chosen. Nothing is contacted.
    fn chosen(url: &str, environment: &[(&str, &str)]) -> Result<Option<String>, Failure> {
        let environment: HashMap<&str, &str> = environment.iter().copied().collect();
        let url = Url::parse(url).unwrap();
        let proxy = for_url(&url, |name| environment.get(name).map(ToString::to_string))?;
        Ok(proxy.map(|proxy| proxy.host().to_string()))
    }

    #[test]
    fn the_proxy_for_the_scheme_wins_over_the_one_for_all() {
        let environment = [
            ("ALL_PROXY", "socks5://all.invalid:1080"),
            ("HTTPS_PROXY", "http://upper.invalid:3128"),
            ("https_proxy", "lower.invalid:3128"),
        ];
        let secure = chosen("https://hub.invalid/", &environment).unwrap();
        assert_eq!(secure.as_deref(), Some("lower.invalid"));
        let plain = chosen("http://hub.invalid/", &environment).unwrap();
        assert_eq!(plain.as_deref(), Some("all.invalid"));
        let only_plain = [("HTTP_PROXY", "http://plain.invalid"), ("ALL_PROXY", "")];
        assert_eq!(chosen("https://hub.invalid/", &only_plain).unwrap(), None);
    }

    #[test]
    fn no_proxy_covers_subdomains_and_ports() {
        let environment = [
            ("ALL_PROXY", "http://all.invalid"),
            ("NO_PROXY", "Hub.invalid, .shop.invalid,,other.invalid:8443"),
        ];
        for direct in ["cdn.hub.invalid", "shop.invalid", "other.invalid:8443"] {
            let proxy = chosen(&format!("https://{direct}/"), &environment).unwrap();
            assert_eq!(proxy, None, "{direct}");
        }
        for proxied in ["github.invalid", "other.invalid"] {
            let proxy = chosen(&format!("https://{proxied}/"), &environment).unwrap();
            assert!(proxy.is_some(), "{proxied}");
        }
    }

    #[test]
    fn an_unreadable_proxy_is_an_error_that_keeps_its_password() {
        let environment = [("HTTPS_PROXY", "gopher://me:secret@proxy.invalid")];
        let message = chosen("https://hub.invalid/", &environment)
            .unwrap_err()
            .to_string();
        assert!(message.contains("HTTPS_PROXY") && !message.contains("secret"));
    }
}
