//! The size of a tab, and how much of it the browser draws.
//!
//! Drawing without a GPU is a seventh of a test's work, and only a screenshot looks at the pixels. So a tab can be laid
//! out and animated at its full size while one pixel of it is drawn. A screenshot makes the browser draw the rest.

use elenchos_contract::Viewport;

use super::devtools::Connection;
use super::devtools::commands::SetDeviceMetrics;

const PIXEL: Viewport = Viewport { width: 1, height: 1 };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Drawing {
    EveryFrame,
    ForScreenshots,
}

#[derive(Debug, Clone, Copy)]
pub struct Screen {
    pub viewport: Viewport,
    pub drawing: Drawing,
}

impl Screen {
    /// For a tab that has no page yet, which could notice the change of size.
    pub fn fit_blank_tab(self, connection: &Connection, session: &str) {
        match self.drawing {
            Drawing::EveryFrame => self.draw_in_full(connection, session),
            Drawing::ForScreenshots => {
                emulate(connection, session, PIXEL, true);
                emulate(connection, session, self.viewport, false);
            }
        }
    }

    pub fn draw_in_full(self, connection: &Connection, session: &str) {
        emulate(connection, session, self.viewport, true);
    }
}

fn emulate(connection: &Connection, session: &str, Viewport { width, height }: Viewport, is_drawn: bool) {
    let metrics =
        SetDeviceMetrics { width, height, device_scale_factor: 1, mobile: false, dont_set_visible_size: !is_drawn };
    connection.tell(session, metrics);
}
