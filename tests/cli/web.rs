//! `lwc serve --web`, spoken to over raw HTTP. The page itself is tested in a browser, by
//! `acceptance/clients/web.sh`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Child;
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Every request that brings data, with its body.
const REQUESTS: [(&str, &str); 8] = [
    ("GET /", ""),
    ("GET /api/about", ""),
    ("GET /api/pages", ""),
    ("GET /api/status", ""),
    ("POST /api/page", r#"{"scope": "project", "name": "birds"}"#),
    ("POST /api/explore", r#"{"query": "heron"}"#),
    ("GET /api/policy", ""),
    ("GET /api/audit", ""),
];

struct Server {
    process: Child,
    host: String,
    token: String,
}

#[derive(Debug)]
struct Response {
    status: u16,
    head: String,
    body: String,
}

impl Server {
    fn start(sandbox: &Sandbox, options: &[&str]) -> Self {
        let mut process =
            sandbox.command(["serve", "--web"].iter().chain(options)).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = url.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { process, host: host.into(), token: token.into() }
    }

    fn port(&self) -> &str {
        self.host.strip_prefix("127.0.0.1:").unwrap()
    }

    fn host_header(&self) -> String {
        format!("Host: {}\r\n", self.host)
    }

    fn token_header(&self) -> String {
        format!("Authorization: Bearer {}\r\n", self.token)
    }

    fn headers(&self) -> String {
        self.host_header() + &self.token_header()
    }

    fn open(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    fn request(&self, line: &str, headers: &str, body: &str) -> Response {
        let length = body.len();
        read(
            self.open(&format!(
                "{line} HTTP/1.1\r\n{headers}Content-Length: {length}\r\n\r\n{body}"
            )),
        )
    }

    #[track_caller]
    fn json(&self, line: &str, body: &str) -> Value {
        let response = self.request(line, &self.headers(), body);
        assert_eq!(response.status, 200, "{response:?}");
        serde_json::from_str(&response.body).unwrap()
    }

    #[track_caller]
    fn assert_refuses_all(&self, headers: &str) {
        for (line, body) in REQUESTS {
            let response = self.request(line, headers, body);
            assert_eq!(response.status, 403, "{line}\n{headers}{response:?}");
            assert!(response.body.contains("address") && !response.body.contains(&self.token));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn read(mut stream: TcpStream) -> Response {
    let mut bytes = Vec::new();
    // Closing on a request that was not read to its end resets the connection, after the answer.
    let _ = stream.read_to_end(&mut bytes);
    let text = String::from_utf8(bytes).unwrap();
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    Response { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let page = "---\ntags: pond\n---\n# Birds\n\nA **heron** <b>wades</b>.\n";
    sandbox.write("project/.lwc/wiki/birds.md", page);
    sandbox.write("project/src/pond.rs", "// The pond.\nfn heron() {}\n");
    sandbox
}

#[test]
fn the_printed_address_opens_the_page_and_has_a_new_token_each_run() {
    let sandbox = sandbox();
    let (server, other) = (Server::start(&sandbox, &[]), Server::start(&sandbox, &["--port", "0"]));
    let page = server.request(&format!("GET /?token={}", server.token), &server.host_header(), "");
    assert!(page.status == 200 && page.body.contains("<title>lwc</title>"), "{page:?}");
    assert_eq!(server.token.len(), 32);
    server.assert_refuses_all(&(server.host_header() + &other.token_header()));
}

#[test]
fn the_page_gets_what_the_commands_print_and_nothing_is_written() {
    let sandbox = sandbox();
    sandbox.run("agent install codex").ok();
    let before = sandbox.tree();
    let server = Server::start(&sandbox, &[]);

    let answer = server.json("POST /api/explore", r#"{"query": "heron"}"#);
    assert_eq!(answer["result"]["structuredContent"], sandbox.run("explore heron --json").json());
    let html = "<p>A <strong>heron</strong> &lt;b&gt;wades&lt;/b&gt;.</p>\n";
    assert_eq!(answer["html"], json!([html]));
    assert_eq!(server.json(REQUESTS[4].0, REQUESTS[4].1)["html"], html);
    assert_eq!(server.json("GET /api/pages", "")[0]["pages"][0]["title"], "Birds");
    for command in ["status", "policy", "audit"] {
        let printed = sandbox.run(&format!("agent {command} --json")).json();
        assert_eq!(server.json(&format!("GET /api/{command}"), ""), printed);
    }
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn the_path_option_chooses_the_project_of_every_view() {
    let mut sandbox = sandbox();
    sandbox.run("agent install codex --location local").ok();
    let status = sandbox.run("agent status --json").json();
    sandbox.working_dir = sandbox.path("home");
    let server = Server::start(&sandbox, &["--path", "../project"]);
    assert_eq!(server.json("GET /api/about", "")["project"], "project");
    assert_eq!(server.json("GET /api/pages", "")[0]["pages"][0]["name"], "birds");
    assert_eq!(server.json("GET /api/status", ""), status);
}

#[test]
fn outside_a_project_it_serves_global_memory_and_says_how_to_get_more() {
    let mut sandbox = sandbox();
    sandbox.write("home/.lwc/wiki/tabs.md", "# Tabs\n");
    sandbox.working_dir = sandbox.path("home");
    let mut server = Server::start(&sandbox, &[]);
    assert_eq!(server.json("GET /api/pages", "")[0]["pages"][0]["title"], "Tabs");
    server.process.kill().unwrap();
    let warning = std::io::read_to_string(server.process.stderr.take().unwrap()).unwrap();
    assert!(warning.contains("--path"), "{warning}");
}

#[test]
fn no_data_is_served_without_the_token() {
    let sandbox = sandbox();
    let server = Server::start(&sandbox, &[]);
    server.assert_refuses_all(&server.host_header());
    for wrong in ["", &server.token[..31], &format!("{}0", server.token)] {
        let host = server.host_header();
        server.assert_refuses_all(&format!("{host}Authorization: Bearer {wrong}\r\n"));
        assert_eq!(server.request(&format!("GET /api/pages?token={wrong}"), &host, "").status, 403);
    }
}

#[test]
fn a_foreign_host_gets_no_data_even_with_the_token() {
    let sandbox = sandbox();
    let server = Server::start(&sandbox, &[]);
    let (port, token) = (server.port(), server.token_header());
    for host in ["foreign.test", "127.0.0.1.foreign.test", "localhost.foreign.test", ""] {
        server.assert_refuses_all(&format!("Host: {host}:{port}\r\n{token}"));
    }
    server.assert_refuses_all(&format!("Host: 127.0.0.1\r\n{token}"));
    server.assert_refuses_all(&format!("{}Host: foreign.test\r\n", server.headers()));
    server.assert_refuses_all(&token);
    assert_eq!(
        server.request("GET http://foreign.test/api/pages", &server.headers(), "").status,
        403
    );

    let by_name = format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}\r\n{token}");
    assert_eq!(server.request("GET /api/pages", &by_name, "").status, 200);
}

#[test]
fn a_foreign_origin_gets_no_data_even_with_the_token() {
    let sandbox = sandbox();
    let server = Server::start(&sandbox, &[]);
    let longer = format!("http://{}.foreign.test", server.host);
    for origin in ["http://foreign.test", "null", "http://127.0.0.1:1", "", &longer] {
        server.assert_refuses_all(&format!("{}Origin: {origin}\r\n", server.headers()));
    }
}

#[test]
fn every_answer_has_the_strict_policy_and_no_cors_header() {
    let sandbox = sandbox();
    let server = Server::start(&sandbox, &[]);
    let others = [("GET /main.js", ""), ("GET /nothing", ""), ("OPTIONS /api/explore", "")];
    for origin in [server.host.as_str(), "foreign.test"] {
        for (line, body) in REQUESTS.iter().chain(&others) {
            let headers = format!("{}Origin: http://{origin}\r\n", server.headers());
            let head = server.request(line, &headers, body).head;
            assert!(head.contains("content-security-policy: default-src 'none';"), "{head}");
            assert!(!head.contains("unsafe-") && !head.contains("access-control"), "{head}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn it_listens_on_loopback_alone() {
    let sandbox = sandbox();
    let server = Server::start(&sandbox, &[]);
    let port = format!(":{:04X}", server.port().parse::<u16>().unwrap());
    let table = std::fs::read_to_string("/proc/net/tcp").unwrap();
    let listening: Vec<_> = table
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>())
        .filter(|row| row[3] == "0A")
        .filter_map(|row| row[1].strip_suffix(&port))
        .collect();
    assert_eq!(listening, [format!("{:08X}", u32::from_ne_bytes([127, 0, 0, 1]))]);
}

#[test]
fn nothing_outside_the_workspace_or_the_wiki_can_be_asked_for() {
    let sandbox = sandbox();
    sandbox.write("other/.lwc/wiki/private.md", "A heron's secret.\n");
    sandbox.write("project/README.md", "A heron's secret.\n");
    sandbox.link("project/.lwc/wiki/way-out.md", sandbox.path("other/.lwc/wiki/private.md"));
    let server = Server::start(&sandbox, &[]);
    for (line, body, status) in [
        ("POST /api/page", r#"{"scope": "project", "name": "../../README"}"#, 422),
        ("POST /api/page", r#"{"scope": "project", "name": "way-out"}"#, 422),
        ("POST /api/explore", r#"{"query": "heron", "projectPath": "../other"}"#, 422),
        ("GET /../README.md", "", 404),
    ] {
        let response = server.request(line, &server.headers(), body);
        assert!(response.status == status && !response.body.contains("secret"), "{response:?}");
    }
}

#[test]
fn a_bad_or_large_request_is_refused_and_the_server_lives_on() {
    let sandbox = sandbox();
    let server = Server::start(&sandbox, &[]);
    let headers = server.headers();
    let explore = |body: &str| server.request("POST /api/explore", &headers, body);
    assert_eq!(explore("{").status, 400);
    assert_eq!(explore(&"[".repeat(1000)).status, 400);
    assert!(explore(r#"{"query": "x", "mode": "fast"}"#).body.contains("mode"));

    let post = format!("POST /api/explore HTTP/1.1\r\n{headers}");
    let chunk = " ".repeat(0x200001);
    for (request, status) in [
        ("nonsense\r\n\r\n".to_string(), 400),
        (format!("{post}Content-Length: 1000000000\r\n\r\n"), 413),
        (format!("{post}Transfer-Encoding: chunked\r\n\r\n200001\r\n{chunk}"), 413),
        (format!("{post}Cookie: {}", "x".repeat(64 << 10)), 431),
    ] {
        assert_eq!(read(server.open(&request)).status, status);
    }
    assert_eq!(explore(&json!({"query": "鷺".repeat(100_000)}).to_string()).status, 200);
}

#[test]
fn a_request_that_stalls_is_dropped_and_holds_up_no_other() {
    let sandbox = sandbox();
    let server = Server::start(&sandbox, &[]);
    let head = format!("POST /api/explore HTTP/1.1\r\n{}", server.headers());
    let in_body = server.open(&format!("{head}Content-Length: 9\r\n\r\n{{"));
    let (silent, in_head) = (server.open(""), server.open(&head));
    server.json("GET /api/about", "");
    assert_eq!(read(in_body).status, 408);
    for mut stream in [silent, in_head] {
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn a_busy_port_gets_an_error_that_says_what_to_do() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let outcome = sandbox().run(&format!("serve --web --port {port}")).exits(1);
    assert_eq!(outcome.stdout, "");
    outcome.says(&format!("port {port} is already in use")).says("--port 0");
}

#[test]
fn serve_needs_exactly_one_door_and_a_real_folder() {
    let sandbox = sandbox();
    for line in ["serve", "serve --web --mcp", "serve --mcp --port 1", "serve --web --port 65536"] {
        sandbox.run(line).exits(2).says("--help");
    }
    for door in ["--web", "--mcp"] {
        sandbox.run(&format!("serve {door} --path nowhere")).exits(1).says("nowhere");
    }
}
