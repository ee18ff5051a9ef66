//! Starts the `serve` example on loopback, and talks to it. The benchmarks use this too.

#![allow(dead_code, reason = "each target uses a part of this")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::support;

/// A running server, which is stopped when this is dropped.
pub struct Server {
    process: Child,
    pub address: String,
}

impl Server {
    pub fn start(items: &Path, arguments: &[&str], token: Option<&str>) -> Self {
        let mut command = support::example("serve");
        command
            .arg(items)
            .args(["--port", "0", "--json"])
            .args(arguments);
        command.env("SARTOR_TOKEN", token.unwrap_or_default());
        let mut server = Self {
            process: command.stdout(Stdio::piped()).spawn().unwrap(),
            address: String::new(),
        };
        let mut line = String::new();
        BufReader::new(server.process.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        let started: Value = line.parse().expect("the server says where it listens");
        server.address = started["url"].as_str().unwrap().replace("http://", "");
        server
    }

    pub fn connect(&self) -> Client {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_nodelay(true).unwrap();
        Client {
            stream: BufReader::new(stream),
            token: None,
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// One connection, which is kept open between requests.
pub struct Client {
    pub stream: BufReader<TcpStream>,
    pub token: Option<&'static str>,
}

pub struct Response {
    pub status: u16,
    pub json: Value,
}

impl Client {
    pub fn get(&mut self, path: &str) -> Response {
        self.json("GET", path, "")
    }

    pub fn json(&mut self, method: &str, path: &str, json: &str) -> Response {
        self.send(method, path, "application/json", json.as_bytes())
    }

    pub fn form(&mut self, method: &str, path: &str, json: &str, photos: &[&[u8]]) -> Response {
        let mut body = Vec::new();
        let photos = photos.iter().map(|&photo| ("photo", photo));
        for (name, bytes) in photos.chain([("request", json.as_bytes())]) {
            let head = format!("--part\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n");
            body.extend([head.as_bytes(), bytes, b"\r\n"].concat());
        }
        body.extend(b"--part--\r\n");
        self.send(method, path, "multipart/form-data; boundary=part", &body)
    }

    fn send(&mut self, method: &str, path: &str, content_type: &str, body: &[u8]) -> Response {
        let mut head = format!("{method} {path} HTTP/1.1\r\nHost: localhost\r\n");
        if let Some(token) = self.token {
            head += &format!("Authorization: Bearer {token}\r\n");
        }
        head += &format!(
            "Content-Type: {content_type}\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        // A server that refuses a body may close the connection before all of it is written.
        _ = self
            .stream
            .get_mut()
            .write_all(&[head.as_bytes(), body].concat());
        self.response()
    }

    pub fn response(&mut self) -> Response {
        let mut line = String::new();
        self.stream.read_line(&mut line).unwrap();
        let status = line.split(' ').nth(1).unwrap().parse().unwrap();
        let mut length = 0;
        while line != "\r\n" {
            line.clear();
            assert!(self.stream.read_line(&mut line).unwrap() > 0);
            if let Some(value) = line.strip_prefix("content-length:") {
                length = value.trim().parse().unwrap();
            }
        }
        let mut body = vec![0; length];
        self.stream.read_exact(&mut body).unwrap();
        Response {
            status,
            json: serde_json::from_slice(&body).unwrap_or_default(),
        }
    }
}
