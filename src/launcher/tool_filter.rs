//! Keeps a limit on tools between a host and a stdio server: other tools are taken out of the
//! server's lists, and calls of them never reach it. A line that may hold a list and
//! cannot be read is withheld. Every other line passes byte for byte.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::package::tool_limit::ToolLimit;
use crate::sent_json;

/// A program that the server started may hold its output open for ever.
const DRAIN_TIME: Duration = Duration::from_secs(2);

pub struct Relay {
    /// Disconnects once all of the server's output has been passed on.
    output_ended: Receiver<()>,
}

impl Relay {
    /// The server's input is closed when the host closes ours.
    pub fn start(limit: ToolLimit, mut input: ChildStdin, output: ChildStdout) -> Self {
        let (running, output_ended) = channel();
        let for_calls = limit.clone();
        std::thread::spawn(move || {
            for_each_line(io::stdin(), |line| match refusal(&for_calls, line) {
                Some(answer) => tell_host(format!("{answer}\n").as_bytes()),
                None => input.write_all(line),
            })
        });
        std::thread::spawn(move || {
            let _running = running;
            for_each_line(output, |line| match without_hidden_tools(&limit, line) {
                Ok(Some(message)) => tell_host(format!("{message}\n").as_bytes()),
                Ok(None) => tell_host(line),
                Err(cause) => withhold(line, &cause),
            })
        });
        Self { output_ended }
    }

    /// Waits for the last words of a server that has ended.
    pub fn drain(self) {
        let _ = self.output_ended.recv_timeout(DRAIN_TIME);
    }
}

fn for_each_line(from: impl Read, mut pass: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let (mut reader, mut line) = (BufReader::new(from), Vec::new());
    while reader.read_until(b'\n', &mut line)? > 0 {
        pass(&line)?;
        line.clear();
    }
    Ok(())
}

fn tell_host(line: &[u8]) -> io::Result<()> {
    let mut host = io::stdout().lock();
    host.write_all(line).and_then(|()| host.flush())
}

fn error(id: &Value, code: i32, text: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": text}})
}

/// Says why a line of the server's is not passed on: in the host's log, and as the answer to the
/// request if the line shows which that is.
fn withhold(line: &[u8], cause: &str) -> io::Result<()> {
    #[derive(Deserialize)]
    struct Answer {
        id: Value,
    }

    let text = format!("lwc withheld a message, as it could not filter the tools in it: {cause}");
    // The host may have closed its log.
    let _ = writeln!(io::stderr(), "{text}");
    match serde_json::from_str(&sent_json::repaired(line)) {
        Ok(Answer { id }) => tell_host(format!("{}\n", error(&id, -32603, &text)).as_bytes()),
        Err(_) => Ok(()),
    }
}

/// The answer to a line that may not reach the server. What cannot be read cannot be vouched for,
/// and a batch is refused whole.
fn refusal(limit: &ToolLimit, line: &[u8]) -> Option<Value> {
    if line.trim_ascii().is_empty() {
        return None;
    }
    let Ok(message) = sent_json::parse(line) else {
        return Some(error(&Value::Null, -32700, "Parse error"));
    };
    let is_forbidden = |message: &Value| {
        message["method"] == "tools/call"
            && !message["params"]["name"].as_str().is_some_and(|name| limit.allows(name))
    };
    let answer = |message: &Value| error(&message["id"], -32602, "This tool is switched off");
    match &message {
        Value::Array(batch) => {
            batch.iter().any(is_forbidden).then(|| batch.iter().map(answer).collect())
        }
        single => is_forbidden(single).then(|| answer(single)),
    }
}

/// `None` if the line lists no tool that is to be hidden.
fn without_hidden_tools(limit: &ToolLimit, line: &[u8]) -> Result<Option<Value>, String> {
    // Each letter of the key may be written as an escape.
    let signs_of_a_list = [r#""tools""#, r"\u006", r"\u007"];
    if signs_of_a_list.iter().all(|sign| memchr::memmem::find(line, sign.as_bytes()).is_none()) {
        return Ok(None);
    }
    let mut message = sent_json::parse(line).map_err(|error| error.to_string())?;
    let answers = match &mut message {
        Value::Array(batch) => &mut batch[..],
        single => std::slice::from_mut(single),
    };
    let mut is_changed = false;
    for answer in answers {
        let Some(tools) = answer.pointer_mut("/result/tools").filter(|it| !it.is_null()) else {
            continue;
        };
        let tools = tools.as_array_mut().ok_or("`tools` is not a list")?;
        let listed = tools.len();
        tools.retain(|tool| tool["name"].as_str().is_some_and(|name| limit.allows(name)));
        is_changed |= tools.len() < listed;
    }
    Ok(is_changed.then_some(message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_was_cut_inside_an_emoji_neither_hides_a_list_nor_stops_a_call() {
        let limit = ToolLimit::Only(vec!["a".into()]);
        let list = br#"{"result": {"tools": [{"name": "a", "title": "\ud83d \\ud83d \ud83d\ude00"}, {"name": "b"}]}}"#;
        let kept = json!([{"name": "a", "title": "\u{fffd} \\ud83d \u{1f600}"}]);
        assert_eq!(without_hidden_tools(&limit, list).unwrap().unwrap()["result"]["tools"], kept);
        let call = br#"{"method": "tools/call", "params": {"name": "a", "text": "\ud83d"}}"#;
        assert_eq!(refusal(&limit, call), None);
    }
}
