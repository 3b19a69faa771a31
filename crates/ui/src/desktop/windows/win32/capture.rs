//! A window's own pixels, whatever covers it.

use windows::Win32::Graphics::Gdi::*;
use windows::Win32::Storage::Xps::{PRINT_WINDOW_FLAGS, PrintWindow};
use windows::Win32::UI::WindowsAndMessaging::PW_RENDERFULLCONTENT;

use super::super::model::canvas::{LONGEST_SIDE, Picture};
use super::Window;

impl Window {
    /// Takes a picture of the window. This waits for the window's program.
    pub fn picture(self) -> Option<Picture> {
        let rect = self.rect()?;
        let (width, height) = (rect.right.checked_sub(rect.left)?, rect.bottom.checked_sub(rect.top)?);
        if width.max(height) > LONGEST_SIDE {
            return None;
        }
        let header = BITMAPINFOHEADER {
            biSize: size_of::<BITMAPINFOHEADER>() as u32,
            biWidth: width,
            // From the top row down.
            biHeight: -height,
            biPlanes: 1,
            biBitCount: 32,
            ..Default::default()
        };
        let info = BITMAPINFO { bmiHeader: header, ..Default::default() };
        let mut bits = std::ptr::null_mut();
        // SAFETY: `bits` points to the four bytes of each pixel until the bitmap is deleted, and is copied only once
        // drawing has been flushed. Each object is released once, and nothing returns in between.
        let pixels = unsafe {
            let bitmap = CreateDIBSection(None, &raw const info, DIB_RGB_COLORS, &raw mut bits, None, 0).ok()?;
            let copy = || {
                _ = GdiFlush();
                std::slice::from_raw_parts(bits.cast::<u8>(), 4 * width as usize * height as usize).to_vec()
            };
            let context = CreateCompatibleDC(None);
            let earlier = SelectObject(context, bitmap.into());
            _ = PrintWindow(self.handle(), context, PRINT_WINDOW_FLAGS(PW_RENDERFULLCONTENT));
            let mut pixels = copy();
            // A window that does not print itself still has what it last drew.
            if is_blank(&pixels) {
                let own = GetWindowDC(Some(self.handle()));
                _ = BitBlt(context, 0, 0, width, height, Some(own), 0, 0, SRCCOPY);
                ReleaseDC(Some(self.handle()), own);
                pixels = copy();
            }
            SelectObject(context, earlier);
            _ = DeleteDC(context);
            _ = DeleteObject(bitmap.into());
            pixels
        };
        (!is_blank(&pixels)).then_some(Picture { left: rect.left, top: rect.top, width, height, pixels })
    }
}

fn is_blank(pixels: &[u8]) -> bool {
    pixels.iter().all(|byte| *byte == 0)
}
