//! The audit for programs: lwc's own JSON, and SARIF for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::audit::{Finding, HostCost, Part, Report};
use crate::inventory::words_of;
use crate::package::accepted::Check;

const LARGEST_SHOWN: usize = 5;
const ESCAPED_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-').remove(b'~');

pub fn report(report: &Report) -> Value {
    let part = |part: &Part| {
        let Part { name, package, path, line, hosts, runs, .. } = part;
        let (kind, _) = words_of(part.kind);
        json!({"kind": kind, "name": name, "package": package, "path": path, "line": line, "hosts": hosts, "runs": runs})
    };
    let host = |cost: &HostCost| {
        let largest = cost.shares.iter().take(LARGEST_SHOWN);
        let largest: Vec<_> =
            largest.map(|it| json!({"name": it.name, "tokens": it.tokens})).collect();
        json!({"id": cost.host.id(), "in_use": cost.is_in_use, "context_tokens": cost.tokens, "largest": largest})
    };
    let finding = |finding: &Finding| {
        let Finding { check, path, line, detail, fix, .. } = finding;
        json!({"check": check.id, "level": check.level.name(), "path": path, "line": line, "detail": detail, "fix": fix})
    };
    let (accepted, open): (Vec<_>, Vec<_>) = report.findings.iter().partition(|it| it.is_accepted);
    json!({
        "parts": report.parts.iter().map(part).collect::<Vec<_>>(),
        "hosts": report.hosts.iter().map(host).collect::<Vec<_>>(),
        "findings": open.into_iter().map(finding).collect::<Vec<_>>(),
        "accepted": accepted.into_iter().map(finding).collect::<Vec<_>>(),
    })
}

pub fn sarif(report: &Report) -> Value {
    let rule = |check: Check| json!({"id": check.id, "shortDescription": {"text": check.finds}, "defaultConfiguration": {"level": check.level.name()}});
    let result = |finding: &Finding| {
        let uri = utf8_percent_encode(&finding.path, ESCAPED_IN_A_PATH).to_string();
        let place =
            json!({"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line}});
        // In a message of SARIF, brackets make a link and braces a placeholder.
        let text = format!("{}: {}. {}.", finding.path, finding.detail, finding.fix);
        let text =
            text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}");
        json!({
            "ruleId": finding.check.id,
            "level": finding.check.level.name(),
            "message": {"text": text},
            "locations": [{"physicalLocation": place}],
            "suppressions": Vec::from_iter(finding.is_accepted.then(|| json!({"kind": "external"}))),
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "lwc", "version": env!("CARGO_PKG_VERSION"), "rules": Check::ALL.map(rule)}},
            "results": report.findings.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}
