//! A link to a port on loopback, which can be slow and can go silent.

use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep_until};

use super::workers::RUNTIME;

pub struct Wire {
    pub port: u16,
    cuts: watch::Sender<()>,
}

/// One direction of the link, which all connections share.
struct Lane {
    bytes_a_second: f64,
    free_at: Mutex<Instant>,
}

impl Lane {
    async fn carry(&self, mut from: ReadHalf<'_>, mut to: WriteHalf<'_>) -> std::io::Result<()> {
        let mut buffer = vec![0; 16 << 10];
        while let count @ 1.. = from.read(&mut buffer).await? {
            let mut free_at = self.free_at.lock().await;
            *free_at = Instant::now().max(*free_at) + Duration::from_secs_f64(count as f64 / self.bytes_a_second);
            // Timers are coarse, so it may run a little ahead.
            let due = *free_at - Duration::from_millis(5);
            drop(free_at);
            sleep_until(due).await;
            to.write_all(&buffer[..count]).await?;
        }
        to.shutdown().await
    }
}

impl Wire {
    pub fn to(target: u16) -> Self {
        Self::limited(target, f64::INFINITY)
    }

    pub fn limited(target: u16, bytes_a_second: f64) -> Self {
        Self::uneven(target, [bytes_a_second; 2])
    }

    /// A link with one rate towards the target and another back, in bytes a second.
    pub fn uneven(target: u16, rates: [f64; 2]) -> Self {
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = listener.local_addr().unwrap().port();
        let (cuts, mut watcher) = watch::channel(());
        let lanes = Arc::new(rates.map(|bytes_a_second| Lane { bytes_a_second, free_at: Mutex::new(Instant::now()) }));
        RUNTIME.spawn(async move {
            while let (Ok((mut near, _)), Ok(_)) = (listener.accept().await, watcher.has_changed()) {
                watcher.mark_unchanged();
                let mut cut = watcher.clone();
                let lanes = Arc::clone(&lanes);
                tokio::spawn(async move {
                    let mut far = TcpStream::connect(("127.0.0.1", target)).await.unwrap();
                    [&near, &far].iter().for_each(|stream| stream.set_nodelay(true).unwrap());
                    let (from_near, to_near) = near.split();
                    let (from_far, to_far) = far.split();
                    let both = async {
                        tokio::try_join!(lanes[0].carry(from_near, to_far), lanes[1].carry(from_far, to_near))
                    };
                    tokio::select! {
                        _ = both => return,
                        _ = cut.changed() => {}
                    }
                    while cut.changed().await.is_ok() {}
                });
            }
        });
        Self { port, cuts }
    }

    /// The connections that are open stay open, and carry nothing more.
    pub fn cut(&self) {
        self.cuts.send_replace(());
    }
}
