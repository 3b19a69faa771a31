//! The one hash function behind every digest that Elenchos records.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

// Its assembly is twice as fast as `sha2` on a processor with no SHA instructions.
use ring::digest::{Context, SHA256, digest};

/// SHA-256 in lower-case hexadecimal.
pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(digest(&SHA256, bytes.as_ref()))
}

/// As [`sha256_hex`], for a file of any size.
pub fn sha256_of_file(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Context::new(&SHA256), vec![0; 64 * 1024]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex::encode(hasher.finish())),
            length => hasher.update(&buffer[..length]),
        }
    }
}
