//! Requests to a server on loopback.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::free_port;
use super::process::Process;
use super::site::Site;

/// The status of the answer, and all that follows the status. A body makes it a POST.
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

/// The body of a request for the champion's reply at the start of English checkers, with some fields changed.
pub fn play_request(changes: Value) -> String {
    let mut request = json!({
        "wish": "reply", "variant": "english", "fen": "", "moves": [], "white": true, "player": "champion", "options": "", "seed": 1
    });
    request.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    request.to_string()
}

/// `blondie ui` on a site's database. Each request has to succeed.
pub struct Pages {
    pub port: u16,
    _process: Process,
}

impl Pages {
    pub fn start(site: &Site) -> Self {
        let port = free_port();
        let process = site.spawn(&format!("ui --listen {port}"));
        process.wait_for_log(&format!("http://127.0.0.1:{port}"));
        Self { port, _process: process }
    }

    #[track_caller]
    pub fn text(&self, path: &str, body: &str) -> String {
        let (status, answer) = ask(self.port, path, "", body);
        assert_eq!(status, 200, "{path} {body}: {answer}");
        answer.split_once("\r\n\r\n").unwrap().1.into()
    }

    #[track_caller]
    pub fn json(&self, path: &str, body: &str) -> Value {
        serde_json::from_str(&self.text(path, body)).unwrap()
    }

    #[track_caller]
    pub fn get(&self, route: &str) -> Value {
        self.json(&format!("/api/{route}"), "")
    }

    #[track_caller]
    pub fn post(&self, route: &str, body: Value) -> Value {
        self.json(&format!("/api/{route}"), &body.to_string())
    }
}
