//! What a screenshot's first bytes say of it.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImageFormat {
    Png,
    Jpeg,
}

impl ImageFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpg",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ImageHeader {
    pub format: ImageFormat,
    pub width: u32,
    pub height: u32,
}

impl ImageHeader {
    /// `None` for bytes of neither format.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        Self::of_png(bytes).or_else(|| Self::of_jpeg(bytes))
    }

    fn of_png(bytes: &[u8]) -> Option<Self> {
        let (width, rest) = bytes.strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")?.split_first_chunk()?;
        let [width, height] = [*width, *rest.first_chunk()?].map(u32::from_be_bytes);
        Some(Self { format: ImageFormat::Png, width, height })
    }

    /// A segment is `ff`, its kind, and a length that counts itself. The size is in the one that starts the frame.
    fn of_jpeg(bytes: &[u8]) -> Option<Self> {
        let mut rest = bytes.strip_prefix(b"\xff\xd8")?;
        loop {
            let number = |at: usize| Some(u16::from_be_bytes(*rest.get(at..)?.first_chunk()?));
            rest = match rest {
                [0xff, 0xc0..=0xc2, ..] => {
                    let (height, width) = (number(5)?.into(), number(7)?.into());
                    return Some(Self { format: ImageFormat::Jpeg, width, height });
                }
                [0xff, ..] => rest.get(2 + usize::from(number(2)?)..)?,
                _ => return None,
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jpeg_has_its_size_after_other_segments_and_a_cut_one_has_none() {
        let jpeg = b"\xff\xd8\xff\xe0\0\x04\xff\xc0\xff\xc0\0\x11\x08\x02\xd0\x05\0";
        assert_eq!(ImageHeader::of(jpeg), Some(ImageHeader { format: ImageFormat::Jpeg, width: 1280, height: 720 }));
        for length in 0..jpeg.len() {
            assert_eq!(ImageHeader::of(&jpeg[..length]), None, "{length}");
        }
    }
}
