use serde_json::json;

use super::{Variables, blank, first_certain, is_worth_hiding_in, replace};
use crate::fragment::{Format, Fragment};
use crate::package::server::{Endpoint, Program, Server};
use crate::package::template::Template;

const KEY: &str = "h7Qm2Xv9Lp4Tz8Rc5Wn3";

fn server(args: &[&str], env: &[(&str, &str)]) -> Server {
    let text = |text: &str| Template::parse(&text.replace('§', KEY)).unwrap();
    let args = args.iter().map(|arg| text(arg)).collect();
    let env = env.iter().map(|(name, value)| (name.to_string(), text(value))).collect();
    Endpoint::Stdio(Program { command: text("db"), args, env, ..Program::default() }).into()
}

fn replaced(server: &Server) -> Server {
    replace("db", server, &mut Variables::default()).0
}

#[test]
fn only_the_secret_part_becomes_a_variable_that_says_what_it_holds() {
    for (name, value, expected) in [
        ("DB_PASSWORD", "correct horse battery staple", "${DB_PASSWORD}"),
        ("DB_PASS", "1234", "${DB_PASS}"),
        ("PGPASSWORD", "postgres", "${PGPASSWORD}"),
        ("ANY", "§", "${ANY}"),
        ("ANY", "ab/§+c==", "${ANY}"),
        ("ANY", "/aB3x/9KqL/m2Zp/Rt8w/Yh5n", "${ANY}"),
        ("ANY", "k3jH*8sLq0pZ", "${ANY}"),
        ("ANY", "qzvk-xjfw-pqgh-wmzt", "${ANY}"),
        ("AUTH_HEADER", "Bearer §", "Bearer ${AUTH_HEADER_TOKEN}"),
        ("DSN", "Server=db;Password=two words;Pool=1", "Server=db;Password=${DSN_PASSWORD};Pool=1"),
        ("URL", "postgres://app:app@db/prod", "postgres://app:${URL_PASSWORD}@db/prod"),
        ("URL", "https://x.example/§/mcp?a=1", "https://x.example/${URL_TOKEN}/mcp?a=1"),
        ("URL", "https://${HOST}/?key=word&a=1", "https://${HOST}/?key=${URL_KEY}&a=1"),
        (
            "HEADERS",
            r#"{"Authorization": "Bearer §"}"#,
            r#"{"Authorization": "Bearer ${HEADERS_TOKEN}"}"#,
        ),
        (
            "URL",
            "https://x.example/?project_ref=§",
            "https://x.example/?project_ref=${URL_PROJECT_REF}",
        ),
        ("TOKEN", "${MINE:-§}", "${MINE}"),
        ("TOKEN", "${uperS3cretV4lue}", "${TOKEN}"),
    ] {
        assert_eq!(replaced(&server(&[], &[(name, value)])), server(&[], &[(name, expected)]));
    }
    let args =
        ["--key", "word", "-H", "X-Api-Key: §", "-e", "MAIL_KEY=other", "run --token abc -v"];
    let expected = [
        "--key",
        "${DB_KEY}",
        "-H",
        "X-Api-Key: ${DB_API_KEY}",
        "-e",
        "MAIL_KEY=${MAIL_KEY}",
        "run --token ${DB_TOKEN} -v",
    ];
    assert_eq!(replaced(&server(&args, &[])), server(&expected, &[]));
}

#[test]
fn a_password_is_known_by_its_place_or_its_make_in_a_server_and_in_a_shell_line() {
    for (line, expected) in [
        ("--user admin:ferret", "--user admin:${DB_PASSWORD}"),
        ("--auth-user=admin:ferret", "--auth-user=admin:${DB_PASSWORD}"),
        ("-uroot -pZx9qLm42Rt7wQ", "-uroot -p${DB_PASSWORD}"),
        ("-p Winter2024", "-p ${DB_PASSWORD}"),
        ("scott/tiger@db:1521/x", "scott/${DB_PASSWORD}@db:1521/x"),
        ("app:ferret@tcp(db)/x", "app:${DB_PASSWORD}@tcp(db)/x"),
        ("-e PGPASSWORD=letmein", "-e PGPASSWORD=${DB_PGPASSWORD}"),
    ] {
        let words = |line: &'static str| line.split(' ').collect::<Vec<_>>();
        assert_eq!(replaced(&server(&words(line), &[])), server(&words(expected), &[]));
        assert!(is_worth_hiding_in(&format!("tool {line} -v")), "{line}");
    }
    for line in [
        "mkdir -p .cache/Build2024",
        "docker run -u 1000:1000 x",
        "curl -u me:$KEY x",
        "date -u +%H:%M",
        "mvn -pl Module1 -Dname=iPhone15",
    ] {
        assert!(!is_worth_hiding_in(line), "{line}");
    }
}

#[test]
fn what_is_plainly_no_secret_stays() {
    let args = "-y @modelcontextprotocol/server-sequential-thinking@2025.7.1 --port=5432 \
        ghcr.io/github/github-mcp-server:v0.4 C:\\Users\\me\\AppData\\node.exe --no-auth serve \
        https://api.githubcopilot.com/mcp/ awslabs.aws-documentation-mcp-server@latest \
        --project-ref qxzvkjwpfhgbtmcydlnr https://mcp.supabase.com/mcp?project_ref=qxzvkjwpfhgbtmcydlnr \
        -e PGPASSWORD -e PGSSLMODE=require --user node:docker -u http://localhost:8080/sse -p 8080:80 npm:server@latest -port \
        ssh://git@git.example:22/a C:\\Python311\\python.exe /srv/nginx/html5/tmpl \
        --token-file ./token.txt -e GITHUB_PERSONAL_ACCESS_TOKEN ${workspaceFolder}/dist/index.js";
    let env = [
        ("LOG_LEVEL", "debug"),
        ("AUTH_MODE", "oauth"),
        ("USE_AUTH", "true"),
        ("MAX_TOKENS", "4096"),
        ("API_KEY", "Bearer ${API_KEY}"),
        ("GOOGLE_APPLICATION_CREDENTIALS", "/home/me/key.json"),
        ("LEVEL", "${LEVEL:-info}"),
    ];
    let harmless = server(&args.split(' ').collect::<Vec<_>>(), &env);
    assert_eq!(replaced(&harmless), harmless);
}

#[test]
fn a_manifest_is_refused_only_for_what_is_certainly_a_secret_and_literal_overrides() {
    let is_refused = |server: &Server| first_certain("db", server).is_some();
    for harmless in [
        ("SORT_KEY", "created_at"),
        ("PROJECT", "§"),
        ("AUTH_TENANT_ID", "§"),
        ("CACHE_KEY", "§"),
        ("TOKEN", "<your token>"),
        ("PASSWORD", "${PASSWORD:-postgres}"),
    ] {
        assert!(!is_refused(&server(&[], &[harmless])), "{harmless:?}");
    }
    for secret in [("DB_PASSWORD", "swordfish"), ("MAIL_KEY", "§"), ("ANY", "Bearer §")] {
        let server = server(&[], &[secret]);
        assert!(is_refused(&server), "{secret:?}");
        assert!(!is_refused(&Server { literal: vec![secret.0.into()], ..server }));
    }
}

#[test]
fn a_printed_fragment_keeps_its_references_and_loses_its_secrets() {
    let entry = |key: &str| {
        Format::Json
            .entry(&["db"], json!({"args": ["--key", key], "env": {"TOKEN": "${env:TOKEN}"}}))
    };
    assert_eq!(blank(&entry("swordfish")), entry("[secret]"));
    let file = |text: &str| Fragment::File { text: format!("Use {text}.") };
    assert_eq!(blank(&file(&format!("ghp_{KEY}{KEY}"))), file("[secret]"));
}
