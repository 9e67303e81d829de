//! Beats that cross a connection in both directions, beside a call.
//!
//! On a slow link a ping waits behind a large message, and so does the answer to one. The end that sends such a message
//! hears the other only if that one sends something unasked.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval};
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::Channel;
use tonic::{Request, Response, Status, Streaming};

use crate::wire::Beat;
use crate::wire::heartbeat_client::HeartbeatClient;
use crate::wire::heartbeat_server::{Heartbeat, HeartbeatServer};

/// Less than [`crate::KEEPALIVE`], so that a connection with beats needs no pings.
const BEAT_EVERY: Duration = Duration::from_secs(3);

/// A beat is empty, and this leaves room for a later field.
const MAX_BEAT_BYTES: usize = 1 << 10;

/// Sends a `beat` at intervals, for as long as the other end's stream is open.
async fn exchange<T: Clone>(mut inbound: Streaming<Beat>, outbound: mpsc::Sender<T>, beat: T) {
    let mut ticks = interval(BEAT_EVERY);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    ticks.reset();
    loop {
        tokio::select! {
            // A full channel still holds a beat, and a closed one shows on the inbound side.
            _ = ticks.tick() => drop(outbound.try_send(beat.clone())),
            received = inbound.message() => {
                if !matches!(received, Ok(Some(_))) {
                    return;
                }
            }
        }
    }
}

/// The caller's end. The beats go on until the set is dropped.
pub(crate) async fn start(channel: Channel) -> Result<JoinSet<()>, Status> {
    let (outbound, queued) = mpsc::channel(1);
    let mut task = JoinSet::new();
    match HeartbeatClient::new(channel).exchange(ReceiverStream::new(queued)).await {
        Ok(response) => drop(task.spawn(exchange(response.into_inner(), outbound, Beat {}))),
        // Only a failure of the connection has a source.
        Err(status) if std::error::Error::source(&status).is_some() => return Err(status),
        // A proxy may refuse this service and still pass the call on.
        Err(_) => {}
    }
    Ok(task)
}

struct Service;

#[tonic::async_trait]
impl Heartbeat for Service {
    type ExchangeStream = ReceiverStream<Result<Beat, Status>>;

    async fn exchange(&self, request: Request<Streaming<Beat>>) -> Result<Response<Self::ExchangeStream>, Status> {
        let (outbound, queued) = mpsc::channel(1);
        tokio::spawn(exchange(request.into_inner(), outbound, Ok(Beat {})));
        Ok(Response::new(ReceiverStream::new(queued)))
    }
}

/// The coordinator's end of the beats.
pub fn heartbeat_service() -> HeartbeatServer<impl Heartbeat> {
    HeartbeatServer::new(Service).max_decoding_message_size(MAX_BEAT_BYTES)
}
