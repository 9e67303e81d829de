//! A connection to a coordinator, on which every call has heartbeats beside it.

use std::pin::Pin;
use std::task::{Context, Poll};

use http_body_util::BodyExt;
use tonic::Status;
use tonic::body::Body;
use tonic::codegen::http::{Request, Response};
use tower::{Service, ServiceExt};

use crate::heartbeat;

/// What a gRPC client of a coordinator is made from.
#[derive(Clone, Debug)]
pub struct Channel(pub(crate) tonic::transport::Channel);

impl Service<Request<Body>> for Channel {
    type Response = Response<Body>;
    type Error = Status;
    type Future = Pin<Box<dyn Future<Output = Result<Response<Body>, Status>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Status>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let channel = self.0.clone();
        Box::pin(async move {
            // The beats start first, or their call would wait behind a large request.
            let beats = heartbeat::start(channel.clone()).await?;
            let response = channel.oneshot(request).await.map_err(|error| Status::from_error(error.into()))?;
            let holding_the_beats = move |frame| {
                let _until_the_body_is_dropped = &beats;
                frame
            };
            Ok(response.map(|body| Body::new(body.map_frame(holding_the_beats))))
        })
    }
}
