//! The DamExchange protocol, from both ends.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use serde_json::json;

use crate::support::games::read_games;
use crate::support::peers::{bots_python, python};
use crate::support::process::Process;
use crate::support::site::{Site, finish};

/// A running `blondie dxp`, and its address.
pub fn server(site: &Site, arguments: &str) -> (Process, String) {
    let process = site.spawn(&format!("dxp {arguments} --listen 0"));
    process.wait_for_log("Ctrl-C stops");
    let address = process.log().lines().find(|line| line.starts_with("127.0.0.1:")).unwrap().to_owned();
    (process, address)
}

/// The test's own end of a connection.
struct Peer(BufReader<TcpStream>);

impl Peer {
    fn new(stream: TcpStream) -> Self {
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self(BufReader::new(stream))
    }

    fn call(address: &str) -> Self {
        Self::new(TcpStream::connect(address).unwrap())
    }

    fn say(&mut self, message: &str) {
        self.0.get_mut().write_all(format!("{message}\0").as_bytes()).unwrap();
    }

    /// The next message, which is empty once the connection is closed.
    fn hear(&mut self) -> String {
        let mut bytes = Vec::new();
        let _ = self.0.read_until(0, &mut bytes);
        String::from_utf8(bytes).unwrap().replace('\0', "")
    }

    fn ask(&mut self, message: &str) -> String {
        self.say(message);
        self.hear()
    }
}

/// A request in which the follower has a colour, a clock and a start.
fn request(terms: &str) -> String {
    format!("R01{:32}{terms}", "Test")
}

#[test]
fn a_match_over_dxp_has_the_games_of_the_same_match_without_it() {
    for variant in ["international", "frisian", "english"] {
        let site = Site::sqlite();
        let (_server, address) = server(&site, &format!("champion,depth=2 --variant {variant}"));
        let moves = |player: &str| {
            let line =
                format!("match {player} champion,depth=1 --variant {variant} --games 6 --rules tournament --pdn -");
            Vec::from_iter(read_games(&site.run(&line).succeeds()).into_iter().map(|game| (game.moves, game.outcome)))
        };
        // With a clock of 15 moves, each game is several of the follower's.
        for clock in ["600", "15/600"] {
            assert_eq!(moves(&format!("dxp:{address},clock={clock}")), moves("champion,depth=2"), "{variant} {clock}");
        }
    }
}

#[test]
fn pydraughts_plays_whole_games_against_it() {
    let site = Site::sqlite();
    let (_server, address) = server(&site, "master,nodes=2000");
    for mut client in
        [python(&site, "cli/tests/peers/dxp_client.py"), bots_python(&site, "cli/tests/peers/dxp_client.py")]
    {
        assert_eq!(finish(client.args(address.split(':')), b"").succeeds(), "Blondie wins\n");
    }
}

#[test]
fn the_follower_refuses_takes_back_and_ends_as_the_specification_says() {
    let site = Site::sqlite();
    let (server, address) = server(&site, "master,nodes=100");
    let mut caller = Peer::call(&address);
    let code = |answer: String| answer.strip_prefix("ABlondie").unwrap().chars().last().unwrap();
    assert_eq!(code(caller.ask(&request("Z010000A").replace("R01", "R02"))), '1');
    assert_eq!(code(caller.ask(&request("Z010000BWzzz"))), '2');
    assert_eq!(code(caller.ask(&request("Z010002A"))), '0');
    caller.say("CGood luck");
    assert!(caller.ask("M0000322800").starts_with('M'));
    assert_eq!([caller.ask("B009W"), caller.ask("B001W")], ["K2", "K0"]);
    assert!(caller.ask("M0000322800").starts_with('M'));
    assert_eq!(caller.ask("M0000015000"), "E30");
    server.wait_for_log("the caller forfeits, since its move from 1 to 50 is illegal");
    caller.say("E00");

    let lone_men = format!("W001000BW{}z{}w{}", "e".repeat(22), "e".repeat(4), "e".repeat(22));
    assert_eq!(code(caller.ask(&request(&lone_men))), '0');
    assert!(caller.hear().ends_with("28190123"));
    assert_eq!([caller.ask("E11"), caller.hear()], ["E01", ""]);

    for nonsense in ["X".repeat(500), "Mxx".into()] {
        let mut caller = Peer::call(&address);
        assert_eq!(code(caller.ask(&request("Z010000A"))), '0');
        assert_eq!([caller.ask(&nonsense), caller.hear()], ["E30", ""]);
    }
}

/// The address of a follower that takes two callers. It accepts a game, and gives this answer in place of any move.
fn faulty_follower(acceptance: &'static str, answer: Option<&'static str>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut caller in listener.incoming().take(2).flatten().map(Peer::new) {
            caller.hear();
            caller.say("CI have my reasons");
            caller.say(acceptance);
            if let Some(answer) = answer {
                caller.say(answer);
                (0..10).take_while(|_| !caller.hear().is_empty()).for_each(drop);
            }
        }
    });
    address
}

const ACCEPTED: &str = "AFaulty                          0";

#[test]
fn a_follower_that_lies_or_disconnects_forfeits() {
    let site = Site::sqlite();
    for (answer, reason) in [
        (Some("M0000015000"), "its move from 1 to 50 is illegal"),
        (Some("E30"), "it claimed a win"),
        (Some("E10"), "it resigned; its last words: I have my reasons"),
        (Some("hello"), "is no message of DXP"),
        (None, "it closed the connection"),
    ] {
        let ending = site.run(&format!("match dxp:{} random --games 2 --json", faulty_follower(ACCEPTED, answer)));
        assert_eq!(ending.err.matches(reason).count(), 2, "{ending:?}");
        assert_eq!(ending.json()["forfeits"], json!([2, 0]));
    }
}

#[test]
fn a_follower_that_hangs_forfeits_on_time() {
    let site = Site::sqlite();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let follower = std::thread::spawn(move || {
        let mut caller = Peer::new(listener.accept().unwrap().0);
        caller.hear();
        caller.say(ACCEPTED);
        (listener, caller)
    });
    // The shortest clock of DXP is a minute.
    let ending = site.run(&format!("match dxp:{address},clock=60,timeout=3 random --games 2 --json"));
    assert!(ending.err.contains("it ran out of time") && ending.err.contains("did not accept a game"), "{ending:?}");
    assert_eq!(ending.json()["losses"], 2);
    drop(follower.join().unwrap());
}

#[test]
fn a_follower_that_plays_no_first_game_is_an_error() {
    let site = Site::sqlite();
    let refusing = faulty_follower("AFaulty                          2", None);
    site.run(&format!("match dxp:{refusing} random")).fails(2, "Faulty refuses the game, perhaps for its clock");
    let (server, address) = server(&site, "");
    site.run(&format!("dxp --listen {address}")).fails(1, "cannot listen");
    site.run(&format!("match dxp:{address} random --variant english")).fails(2, "refuses the game");
    for (rest, cause) in [(",clock=90", "whole minutes"), (",move-time=1", "dxp cannot take"), ("x", "not an address")]
    {
        site.run(&format!("match dxp:{address}{rest} random")).fails(2, cause);
    }
    site.run(&format!("match dxp:{address} random --cluster")).fails(2, "external engine");
    drop(server);
}
