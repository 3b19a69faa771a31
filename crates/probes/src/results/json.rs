//! The JSON of Jest, Vitest, Mocha, ESLint, `go test` and Cargo.

use std::collections::HashMap;

use elenchos_evidence::Defect;
use serde_json::{Deserializer, Value};

use super::defect;

pub(super) fn defects(output: &str) -> Vec<Defect> {
    let documents = documents(output);
    let mut printed: HashMap<String, String> = HashMap::new();
    let mut found = Vec::new();
    for document in &documents {
        found.extend(items(&document["testResults"]).flat_map(of_jest));
        found.extend(items(&document["failures"]).map(|it| test(text(&it["fullTitle"]), text(&it["err"]["message"]))));
        found.extend(items(document).flat_map(of_eslint));
        let go_test = format!("{} {}", text(&document["Package"]), text(&document["Test"]));
        match text(&document["Action"]) {
            "output" => *printed.entry(go_test).or_default() += text(&document["Output"]),
            "fail" => found.push(test(&go_test, &printed.remove(&go_test).unwrap_or_default())),
            _ => {}
        }
        let message = &document["message"];
        if let ("error", Value::String(file)) = (text(&message["level"]), &message["spans"][0]["file_name"]) {
            found.push(test(&format!("{file} {}", text(&message["message"])), text(&message["rendered"])));
        }
    }
    found
}

/// Each document that begins a line, whatever is printed round it.
fn documents(mut output: &str) -> Vec<Value> {
    let mut found = Vec::new();
    while !output.is_empty() {
        let mut stream = Deserializer::from_str(output).into_iter();
        if output.starts_with(['{', '[']) {
            match stream.next() {
                Some(Ok(document)) => found.push(document),
                Some(Err(error)) if error.is_eof() => break,
                _ => {}
            }
        }
        output = output[stream.byte_offset()..].split_once('\n').map_or("", |(_, rest)| rest);
    }
    found
}

fn of_jest(file: &Value) -> Vec<Defect> {
    let failed = items(&file["assertionResults"]).filter(|it| it["status"] == "failed");
    let name = |it: &Value| format!("{} {}", text(&file["name"]), text(&it["fullName"]));
    let mut found: Vec<Defect> = failed.map(|it| test(&name(it), text(&it["failureMessages"][0]))).collect();
    if found.is_empty() && file["status"] == "failed" {
        found.push(test(text(&file["name"]), text(&file["message"])));
    }
    found
}

fn of_eslint(file: &Value) -> impl Iterator<Item = Defect> {
    items(&file["messages"]).filter(|it| it["severity"] == 2).map(|it| {
        let (path, message) = (text(&file["filePath"]), text(&it["message"]));
        defect(&format!("{path} {message}"), &format!("{path}:{} {message}", it["line"]), "")
    })
}

fn test(name: &str, detail: &str) -> Defect {
    defect(name, name, detail)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
