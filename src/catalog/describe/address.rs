//! The rule that only public http(s) addresses are fetched.
//!
//! A feed is other people's text. Without this rule, a URL in it could make the machine that
//! describes it send requests to its own services, or to others on its private network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;
use url::Url;

use crate::http::Failure;

/// A block of addresses that share their first `prefix_bits` with `first`.
struct Block {
    first: IpAddr,
    prefix_bits: u32,
}

impl Block {
    const fn v4(octets: [u8; 4], prefix_bits: u32) -> Self {
        let first = IpAddr::V4(Ipv4Addr::from_octets(octets));
        Self { first, prefix_bits }
    }

    const fn v6(start: [u16; 2], prefix_bits: u32) -> Self {
        let first = IpAddr::V6(Ipv6Addr::new(start[0], start[1], 0, 0, 0, 0, 0, 0));
        Self { first, prefix_bits }
    }

    fn contains(&self, address: IpAddr) -> bool {
        let shared_bits = match (self.first, address) {
            (IpAddr::V4(first), IpAddr::V4(other)) => {
                (first.to_bits() ^ other.to_bits()).leading_zeros()
            }
            (IpAddr::V6(first), IpAddr::V6(other)) => {
                (first.to_bits() ^ other.to_bits()).leading_zeros()
            }
            _ => return false,
        };
        shared_bits >= self.prefix_bits
    }
}

/// The special-purpose blocks that are not reachable across the internet. The standard library's
/// `is_global` would do, but it is not stable.
const NOT_PUBLIC: &[Block] = &[
    Block::v4([0, 0, 0, 0], 8),        // this machine
    Block::v4([10, 0, 0, 0], 8),       // private
    Block::v4([100, 64, 0, 0], 10),    // shared by a provider's customers
    Block::v4([127, 0, 0, 0], 8),      // loopback
    Block::v4([168, 63, 129, 16], 32), // a cloud platform's own services
    Block::v4([169, 254, 0, 0], 16),   // link-local, where clouds keep their credentials
    Block::v4([172, 16, 0, 0], 12),    // private
    Block::v4([192, 0, 0, 0], 24),     // protocol assignments
    Block::v4([192, 0, 2, 0], 24),     // documentation
    Block::v4([192, 168, 0, 0], 16),   // private
    Block::v4([198, 18, 0, 0], 15),    // benchmarking
    Block::v4([198, 51, 100, 0], 24),  // documentation
    Block::v4([203, 0, 113, 0], 24),   // documentation
    Block::v4([224, 0, 0, 0], 3),      // multicast, reserved and broadcast
    Block::v6([0x2001, 0], 23),        // protocol assignments, with Teredo tunnels
    Block::v6([0x2001, 0xdb8], 32),    // documentation
    Block::v6([0x2002, 0], 16),        // 6to4 tunnels
    Block::v6([0x3fff, 0], 20),        // documentation
];
/// Every public IPv6 address is in this block.
const GLOBAL_V6: Block = Block::v6([0x2000, 0], 3);
/// On a network that has only IPv6, these end with the IPv4 address that they stand for.
const TRANSLATED_V4: Block = Block::v6([0x64, 0xff9b], 96);

fn is_public(address: IpAddr) -> bool {
    let address = address.to_canonical();
    if let IpAddr::V6(v6) = address {
        if TRANSLATED_V4.contains(address) {
            return is_public(Ipv4Addr::from_bits(v6.to_bits() as u32).into());
        }
        if !GLOBAL_V6.contains(address) {
            return false;
        }
    }
    !NOT_PUBLIC.iter().any(|block| block.contains(address))
}

#[derive(Debug, thiserror::Error)]
#[error("{0} is not a public address; allow private ones only for a table that you trust")]
struct NotPublic(IpAddr);

fn require_public(addresses: impl IntoIterator<Item = IpAddr>) -> Result<(), NotPublic> {
    match addresses.into_iter().find(|&address| !is_public(address)) {
        Some(address) => Err(NotPublic(address)),
        None => Ok(()),
    }
}

/// Checks a URL before it is requested, and so also each URL that it redirects to.
pub fn check(url: &Url, allow_private: bool) -> Result<(), Failure> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Failure::permanent(
            "only http and https addresses are fetched",
        ));
    }
    if allow_private {
        return Ok(());
    }
    let sockets = url.socket_addrs(|| None)?;
    require_public(sockets.iter().map(|socket| socket.ip())).map_err(Failure::permanent)
}

/// Applies the rule again to the addresses that a connection really uses, because a name can give
/// a public address to [`check`] and a private one a moment later.
#[derive(Debug, Default)]
pub struct PublicResolver(DefaultResolver);

impl Resolver for PublicResolver {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let sockets = self.0.resolve(uri, config, timeout)?;
        // The user chose the proxy, and it is usually on a private network.
        let is_proxy = config.proxy().is_some_and(|proxy| proxy.uri() == uri);
        if !is_proxy {
            require_public(sockets.iter().map(|socket| socket.ip()))
                .map_err(|refusal| ureq::Error::Other(refusal.into()))?;
        }
        Ok(sockets)
    }
}

/// These look only at addresses that are written out. Nothing is looked up or contacted.
#[cfg(test)]
mod tests {
    use super::*;

    fn is_allowed(url: &str) -> bool {
        check(&Url::parse(url).unwrap(), false).is_ok()
    }

    #[test]
    fn private_addresses_are_refused_however_they_are_spelled() {
        for host in [
            "127.0.0.1",
            "127.1",
            "2130706433",
            "0x7f.0.0.1",
            "0177.0.0.1",
            "0.0.0.0",
            "10.1.2.3",
            "172.31.255.255",
            "192.168.0.1",
            "169.254.0.1",
            "100.64.0.1",
            "224.0.0.1",
            "255.255.255.255",
            "[::1]",
            "[::]",
            "[::ffff:10.0.0.1]",
            "[::10.0.0.1]",
            "[64:ff9b::10.0.0.1]",
            "[2002:a00:1::]",
            "[fd00::1]",
            "[fe80::1]",
            "[ff02::1]",
            "shop.example@10.0.0.1",
        ] {
            assert!(!is_allowed(&format!("http://{host}/a.jpg")), "{host}");
        }
    }

    #[test]
    fn the_addresses_beside_private_blocks_are_public() {
        for address in [
            "11.0.0.0",
            "172.15.255.255",
            "172.32.0.0",
            "100.128.0.0",
            "223.255.255.255",
            "2600::1",
            "::ffff:11.0.0.1",
            "64:ff9b::11.0.0.1",
        ] {
            assert!(is_public(address.parse().unwrap()), "{address}");
        }
    }

    #[test]
    fn one_private_address_among_a_names_public_ones_refuses_it() {
        let addresses = ["11.0.0.1", "10.0.0.1"].map(|text| text.parse().unwrap());
        assert!(require_public(addresses).is_err());
    }

    #[test]
    fn other_schemes_are_refused_even_when_private_addresses_are_allowed() {
        for url in ["file:///photos/a.jpg", "ftp://10.0.0.1/a.jpg"] {
            assert!(check(&Url::parse(url).unwrap(), true).is_err(), "{url}");
        }
    }
}
