//! One request to a server on loopback.

use std::io::{Read, Write};
use std::net::TcpStream;

/// The status, and all that follows it. A body makes it a POST.
pub fn ask(port: u16, path: &str, header: &str, body: &str) -> (u16, String) {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    let mut answer = Vec::new();
    let method = if body.is_empty() { "GET" } else { "POST" };
    let length = body.len();
    let head =
        format!("{method} {path} HTTP/1.0\r\n{header}content-type: application/json\r\ncontent-length: {length}\r\n");
    // A refusal may close the connection before the body is all sent.
    let _ = stream.write_all(format!("{head}\r\n{body}").as_bytes());
    let _ = stream.read_to_end(&mut answer);
    let answer = String::from_utf8_lossy(&answer);
    (answer[9..12].parse().unwrap(), answer[12..].into())
}
