//! A carried file as text that can be written back byte for byte.

use std::io;
use std::path::{Path, PathBuf};

use elenchos_base::{Code, Place, Problem, paths, text};

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16(fn(u16) -> [u8; 2]),
    /// One character for each byte, whatever the code page.
    Bytes,
}

pub struct File {
    pub path: PathBuf,
    /// With its byte-order mark and its own line endings.
    pub text: String,
    encoding: Encoding,
}

impl File {
    /// `None` for what holds no settings: a folder, a missing file, or data.
    pub fn read(path: &Path, is_env_file: bool) -> Result<Option<Self>, Problem> {
        let limit = if is_env_file { usize::MAX } else { text::MAX_BYTES as usize };
        let bytes = match paths::read_up_to(limit, path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge || !path.is_file() => return Ok(None),
            Err(error) => {
                let message = format!("a file that may name a database cannot be read: {error}");
                return Err(Problem::new(Code::FileUnreadable, message, "check its permissions").at(Place::file(path)));
            }
        };
        let utf16 = |unit| (format!("\u{feff}{}", text::decode_lossy(&bytes)), Encoding::Utf16(unit));
        let (text, encoding) = match (&bytes[..], str::from_utf8(&bytes)) {
            ([0xFF, 0xFE, ..], _) => utf16(u16::to_le_bytes),
            ([0xFE, 0xFF, ..], _) => utf16(u16::to_be_bytes),
            _ if bytes.contains(&0) && !is_env_file => return Ok(None),
            (_, Ok(text)) => (text.to_owned(), Encoding::Utf8),
            _ => (bytes.iter().copied().map(char::from).collect(), Encoding::Bytes),
        };
        Ok(Some(Self { path: path.into(), text, encoding }))
    }

    /// With no byte-order mark and only `\n` between lines, yet with everything at the same offset.
    pub fn parsable_text(&self) -> String {
        self.text.replace('\u{feff}', "   ").replace('\r', "\n")
    }

    pub fn encode(&self, text: &str) -> Vec<u8> {
        match self.encoding {
            Encoding::Utf8 => text.into(),
            Encoding::Utf16(bytes) => text.encode_utf16().flat_map(bytes).collect(),
            Encoding::Bytes => text
                .chars()
                .flat_map(|it| u8::try_from(it).map_or(it.to_string().into_bytes(), |byte| vec![byte]))
                .collect(),
        }
    }
}
