//! A program and its arguments. No shell ever sees them.

use std::fmt;

use elenchos_base::{Code, Problem};

/// Never empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CommandLine(Vec<String>);

impl CommandLine {
    /// Splits at white space outside quotes. A backslash escapes only a quote or a space, so Windows paths survive.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let mut words = Vec::new();
        let mut word: Option<String> = None;
        let mut quote = None;
        let mut chars = text.trim().chars().peekable();
        while let Some(c) = chars.next() {
            match (quote, c, chars.peek()) {
                (None, '\\', Some('"' | '\'' | ' ')) | (Some('"'), '\\', Some('"')) => {
                    word.get_or_insert_default().extend(chars.next());
                }
                (Some(open), ..) if c == open => quote = None,
                (None, '"' | '\'', _) => {
                    word.get_or_insert_default();
                    quote = Some(c);
                }
                (None, '&' | '|' | '>', Some(next)) if *next == c => return Err(needs_shell(&format!("{c}{c}"))),
                (None, '&' | '|' | '>' | '<' | ';' | '`' | '$', _) => return Err(needs_shell(&c.to_string())),
                (None, '\n', _) => return Err(needs_shell("\\n")),
                (None, ..) if c.is_whitespace() => words.extend(word.take()),
                _ => word.get_or_insert_default().push(c),
            }
        }
        if let Some(open) = quote {
            return Err(invalid(format!("the command has a {open} that is never closed"), "close the quote"));
        }
        words.extend(word);
        Self::from_words(words)
    }

    pub fn from_words(words: Vec<String>) -> Result<Self, Problem> {
        let Some(program) = words.first().filter(|program| !program.trim().is_empty()) else {
            return Err(invalid("the command is empty".into(), "name a program, as in `npm run dev`"));
        };
        if let Some((name, _)) = program.split_once('=')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            let message = format!("the command starts by setting `{name}`, which only a shell can do");
            return Err(invalid(message, "move the variable to `application.env` in the settings"));
        }
        match words.iter().find(|word| matches!(word.as_str(), "&&" | "||" | "|" | ">" | ">>" | "2>&1")) {
            Some(operator) => Err(needs_shell(operator)),
            None => Ok(Self(words)),
        }
    }

    pub fn program(&self) -> &str {
        &self.0[0]
    }

    pub fn args(&self) -> &[String] {
        &self.0[1..]
    }

    /// The program, then its arguments.
    pub fn words(&self) -> &[String] {
        &self.0
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |word: &String| {
            if word.is_empty() || word.contains(|c: char| c.is_whitespace() || "\"'&|<>;`$".contains(c)) {
                format!("\"{}\"", word.replace('"', "\\\""))
            } else {
                word.clone()
            }
        };
        f.write_str(&self.0.iter().map(quoted).collect::<Vec<_>>().join(" "))
    }
}

fn invalid(message: String, hint: &str) -> Problem {
    Problem::new(Code::CommandInvalid, message, hint)
}

fn needs_shell(operator: &str) -> Problem {
    invalid(
        format!("the command uses `{operator}`, but it is run without a shell"),
        "move it into a script and name that (`npm run dev`, `sh start.sh`), or quote the argument if it is plain text",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_words_and_print_back() {
        let command = CommandLine::parse(r#" C:\bin\node  "my app.js" --a=b -e 'x && "y"' "" a\ b"#).unwrap();
        assert_eq!(command.words(), [r"C:\bin\node", "my app.js", "--a=b", "-e", r#"x && "y""#, "", "a b"]);
        assert_eq!(CommandLine::parse(&command.to_string()), Ok(command));
    }

    #[test]
    fn shell_syntax_is_refused_by_name() {
        for (text, said) in [
            ("npm i && npm start", "`&&`"),
            ("a|b", "`|`"),
            ("a > log", "`>`"),
            ("serve -p $PORT", "`$`"),
            ("PORT=1 node .", "`PORT`"),
            ("node 'a", "never closed"),
            (" ", "empty"),
        ] {
            assert!(CommandLine::parse(text).unwrap_err().message.contains(said), "{text}");
        }
    }
}
