//! Port numbers that commands and source files spell out.

use super::{code_lines, words};

/// Servers that people develop do not listen below this.
const LOWEST: u16 = 1024;

fn port(digits: &str) -> Option<u16> {
    digits.parse().ok().filter(|port| *port >= LOWEST)
}

/// `--port 4000`, `-p=4000`, `PORT=4000`, `127.0.0.1:4000`, `http.server 4000`. The last one counts.
pub(super) fn in_command(command: &str) -> Option<u16> {
    let words: Vec<&str> = command.split([' ', '=', ':', '"', '\'']).filter(|word| !word.is_empty()).collect();
    let announces = |word: &str| {
        matches!(word, "--port" | "-p" | "-l" | "--listen" | "PORT" | "http.server" | "runserver")
            || matches!(word.trim_start_matches('/'), "localhost" | "127.0.0.1" | "0.0.0.0")
    };
    words.windows(2).rev().find_map(|pair| port(pair[1]).filter(|_| announces(pair[0])))
}

/// `process.env.PORT`, `const { PORT } = process.env`, `os.Getenv("PORT")`, `env::var("PORT")`.
pub(super) fn is_from_variable(source: &str) -> bool {
    code_lines(source).any(|line| words(line).any(|word| word == "PORT") && words(line).any(reads_environment))
}

fn reads_environment(word: &str) -> bool {
    matches!(&*word.to_lowercase(), "env" | "getenv" | "lookupenv" | "dotenvy")
}

/// The ports on lines that are about listening, each once.
pub(super) fn in_source(source: &str) -> Vec<u16> {
    let mut ports = Vec::new();
    for line in code_lines(source) {
        let listens = |word: &str| {
            let word = word.to_lowercase();
            word.starts_with("listen") || matches!(&*word, "port" | "bind" | "addr" | "socketaddr")
        };
        if (words(line).any(listens) || line.contains("(\":")) && !line.contains("://") {
            for port in words(line).filter_map(port) {
                if !ports.contains(&port) {
                    ports.push(port);
                }
            }
        }
    }
    ports
}
