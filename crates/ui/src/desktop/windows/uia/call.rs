//! Asking an element to do something.

use windows::Win32::Foundation::{DISP_E_MEMBERNOTFOUND, E_NOINTERFACE, E_NOTIMPL};
use windows::Win32::UI::Accessibility::*;
use windows::core::{BSTR, Error, Interface, Result};

use super::super::model::patterns::Call;
use super::Remote;

pub enum Refusal {
    /// It had gone before it was asked.
    Gone,
    Disabled,
    Unsupported,
    /// Whether it did anything is not known.
    Failed(String),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let code = error.code();
        match code.0 as u32 {
            UIA_E_ELEMENTNOTENABLED => Self::Disabled,
            UIA_E_NOTSUPPORTED | UIA_E_INVALIDOPERATION => Self::Unsupported,
            // A missing pattern is a null pointer, which arrives as an error with the code of success.
            _ if code.is_ok() || [E_NOTIMPL, E_NOINTERFACE, DISP_E_MEMBERNOTFOUND].contains(&code) => Self::Unsupported,
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl Remote {
    pub fn call(&self, call: &Call) -> std::result::Result<(), Refusal> {
        // SAFETY: it takes only a live interface.
        unsafe { self.0.CurrentControlType() }.map_err(|_| Refusal::Gone)?;
        Ok(self.make(call)?)
    }

    fn make(&self, call: &Call) -> Result<()> {
        let element = &self.0;
        // SAFETY: each pattern is asked for as its own interface, and the string outlives its call.
        unsafe {
            let fold =
                || element.GetCurrentPatternAs::<IUIAutomationExpandCollapsePattern>(UIA_ExpandCollapsePatternId);
            match call {
                Call::Invoke => {
                    element.GetCurrentPatternAs::<IUIAutomationInvokePattern>(UIA_InvokePatternId)?.Invoke()
                }
                Call::Toggle => {
                    element.GetCurrentPatternAs::<IUIAutomationTogglePattern>(UIA_TogglePatternId)?.Toggle()
                }
                Call::Select => element
                    .GetCurrentPatternAs::<IUIAutomationSelectionItemPattern>(UIA_SelectionItemPatternId)?
                    .Select(),
                Call::Expand => fold()?.Expand(),
                Call::Collapse => fold()?.Collapse(),
                Call::DefaultAction => element
                    .GetCurrentPatternAs::<IUIAutomationLegacyIAccessiblePattern>(UIA_LegacyIAccessiblePatternId)?
                    .DoDefaultAction(),
                Call::SetValue(text) => element
                    .GetCurrentPatternAs::<IUIAutomationValuePattern>(UIA_ValuePatternId)?
                    .SetValue(&BSTR::from(text)),
                Call::ScrollIntoView => element
                    .GetCurrentPatternAs::<IUIAutomationScrollItemPattern>(UIA_ScrollItemPatternId)?
                    .ScrollIntoView(),
                Call::ShowContextMenu => element.cast::<IUIAutomationElement3>()?.ShowContextMenu(),
                Call::Focus => element.SetFocus(),
            }
        }
    }

    /// The element's centre now, if it is on the screen.
    pub fn centre(&self) -> Option<(i32, i32)> {
        // SAFETY: these take only a live interface.
        let (rect, is_offscreen) =
            unsafe { (self.0.CurrentBoundingRectangle().ok()?, self.0.CurrentIsOffscreen().ok()?) };
        (rect.right > rect.left && !is_offscreen.as_bool())
            .then(|| (rect.left.midpoint(rect.right), rect.top.midpoint(rect.bottom)))
    }
}
