//! Reads what a host sends to the hook, without ever depending on it.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::sent_json;

const MAX_INPUT_BYTES: u64 = 1 << 20;

/// How long the input may pause. A host that sends none and keeps stdin open waits this long.
const PAUSE: Duration = Duration::from_millis(300);

/// How long it may keep coming.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Input {
    pub value: Value,
    pub oversized: bool,
}

enum Progress {
    Bytes(usize),
    Done(Value),
}

/// Returns as soon as one whole JSON value has come.
pub fn read_stdin() -> Input {
    let (sender, receiver) = channel();
    // Without a thread the channel is closed, which reads as no input.
    let _ = std::thread::Builder::new().spawn(move || {
        let value = parse(BufReader::with_capacity(1 << 16, Reporting(sender.clone())));
        sender.send(Progress::Done(value))
    });
    let (start, mut bytes) = (Instant::now(), 0);
    let value = loop {
        match receiver.recv_timeout(PAUSE) {
            Ok(Progress::Bytes(count)) if start.elapsed() < PATIENCE => bytes += count as u64,
            Ok(Progress::Done(value)) => break value,
            _ => break Value::Null,
        }
    };
    Input { oversized: value.is_null() && bytes >= MAX_INPUT_BYTES, value }
}

fn parse(input: impl BufRead) -> Value {
    let mut limited = input.take(MAX_INPUT_BYTES);
    let value = sent_json::read_one(&mut limited);
    if limited.limit() == 0 {
        // The rest is read and dropped, so that the host does not meet a broken pipe.
        let _ = io::copy(&mut limited.into_inner(), &mut io::sink());
    }
    value.unwrap_or_default()
}

struct Reporting(Sender<Progress>);

impl Read for Reporting {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = io::stdin().read(buffer)?;
        self.0.send(Progress::Bytes(count)).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(count)
    }
}
