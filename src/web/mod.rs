//! The tool as a page on loopback, for people and for agents that live in the browser.
//!
//! This file accepts connections and bounds them. `gate` decides who gets in, `routes` answers,
//! and the page itself is in `assets/web`. Nothing here writes.

mod gate;
mod markdown;
mod pages;
mod reply;
mod routes;

use std::convert::Infallible;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::explore::Workspace;
use gate::Gate;
pub use routes::HostsReport;
use routes::{READ_TIME, ReportSource, Routes};

const MAX_CONNECTIONS: usize = 128;
/// Browsers send every loopback server's cookies to every other, whatever the port.
const MAX_HEAD_BYTES: usize = 64 << 10;
const CONNECTION_TIME: Duration = Duration::from_secs(60);

pub struct WebServer {
    listener: TcpListener,
    site: Arc<Routes>,
}

impl WebServer {
    pub async fn bind(
        port: u16,
        workspace: Workspace,
        reports: ReportSource,
    ) -> anyhow::Result<Self> {
        let listener = TcpListener::bind((gate::ADDRESS, port)).await.map_err(|error| {
            let cause = match error.kind() {
                ErrorKind::AddrInUse => format!("port {port} is already in use"),
                _ => format!("cannot listen on port {port}: {error}"),
            };
            anyhow!("{cause}\n  Choose another with `--port N`, or a free one with `--port 0`.")
        })?;
        let gate = Gate::new(listener.local_addr()?.port())?;
        Ok(Self { listener, site: Arc::new(Routes::new(gate, workspace, reports)) })
    }

    /// The page's address, with the token.
    pub fn url(&self) -> String {
        self.site.gate.url()
    }

    /// Serves until the process is stopped.
    pub async fn run(self) -> anyhow::Result<()> {
        let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        loop {
            let place = places.clone().acquire_owned().await?;
            let Ok((stream, _)) = self.listener.accept().await else {
                // The peer has gone already, or file descriptors have run out for now.
                sleep(Duration::from_millis(50)).await;
                continue;
            };
            let site = self.site.clone();
            tokio::spawn(async move {
                let _place = place;
                timeout(CONNECTION_TIME, serve_connection(stream, site)).await
            });
        }
    }
}

async fn serve_connection(stream: TcpStream, site: Arc<Routes>) -> hyper::Result<()> {
    let answer = |request| async { Ok::<_, Infallible>(site.answer(request).await) };
    http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(READ_TIME)
        .max_buf_size(MAX_HEAD_BYTES)
        // With one request a connection, the connection's time limit is the request's.
        .keep_alive(false)
        .serve_connection(TokioIo::new(stream), service_fn(answer))
        .await
}
