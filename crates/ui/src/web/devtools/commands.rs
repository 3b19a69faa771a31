//! Every command that we send, with the parts of its reply that we read. A field that is `None` is left out.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::types::{
    Argument, Cookie, DescribedNode, EventListener, ExceptionDetails, FrameTree, Header, HistoryEntry, RemoteObject,
    StorageId,
};

pub trait Command: Serialize {
    const METHOD: &str;
    type Reply: DeserializeOwned + Send + 'static;
}

macro_rules! commands {
    ($($method:literal $name:ident { $($field:ident: $type:ty),* } $(-> $reply:ty)?;)*) => {$(
        #[derive(Default, Serialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $(pub $field: $type),* }

        impl Command for $name {
            const METHOD: &str = $method;
            type Reply = commands!(@reply $($reply)?);
        }
    )*};
    (@reply) => { IgnoredAny };
    (@reply $reply:ty) => { $reply };
}

type Word = &'static str;

commands! {
    "Browser.getVersion" GetVersion {} -> About;
    "Browser.setDownloadBehavior" SetDownloadBehavior {
        behavior: Word, browser_context_id: String, download_path: String, events_enabled: bool
    };
    "Browser.setPermission" SetPermission { permission: Value, setting: Word, browser_context_id: String };
    "DOM.describeNode" DescribeNode { object_id: String } -> Described;
    "DOM.resolveNode" ResolveNode { backend_node_id: i64, execution_context_id: Value } -> Resolved;
    "DOM.setFileInputFiles" SetFileInputFiles {
        files: Vec<String>, backend_node_id: Option<i64>
    };
    "DOMDebugger.getEventListeners" GetEventListeners { object_id: String, depth: i32, pierce: bool } -> Listeners;
    "DOMStorage.getDOMStorageItems" GetStorageItems { storage_id: StorageId } -> StorageItems;
    "DOMStorage.setDOMStorageItem" SetStorageItem { storage_id: StorageId, key: String, value: String };
    "Emulation.setDeviceMetricsOverride" SetDeviceMetrics {
        width: u32, height: u32, device_scale_factor: u32, mobile: bool
    };
    "Emulation.setEmulatedMedia" SetMedia { features: Value };
    "Emulation.setTouchEmulationEnabled" SetTouch { enabled: bool };
    "Emulation.setFocusEmulationEnabled" SetFocusEmulation { enabled: bool };
    "Emulation.setGeolocationOverride" SetGeolocation { latitude: f64, longitude: f64, accuracy: f64 };
    "Emulation.setLocaleOverride" SetLocale { locale: String };
    "Emulation.setTimezoneOverride" SetTimezone { timezone_id: Word };
    "Emulation.setUserAgentOverride" SetUserAgent { user_agent: Word, accept_language: String };
    "Fetch.enable" EnableFetch { handle_auth_requests: bool };
    "Fetch.continueWithAuth" ContinueWithAuth { request_id: String, auth_challenge_response: Value };
    "Fetch.disable" DisableFetch {};
    "Fetch.continueRequest" ContinueRequest { request_id: String };
    "Fetch.continueRequest" DivertRequest { request_id: String, url: String };
    "Fetch.failRequest" FailRequest { request_id: String, error_reason: Word };
    "Fetch.fulfillRequest" FulfillRequest {
        request_id: String, response_code: u16, response_headers: Vec<Header>, body: String
    };
    "Input.dispatchDragEvent" DispatchDrag { r#type: Word, x: f64, y: f64, data: Value };
    "Input.dispatchKeyEvent" DispatchKey {
        r#type: Word, key: String, code: String, windows_virtual_key_code: u32, modifiers: u32, text: String,
        unmodified_text: String, commands: Vec<Word>
    };
    "Input.dispatchMouseEvent" DispatchMouse {
        r#type: Word, x: f64, y: f64, button: Word, buttons: u32, click_count: u32, modifiers: u32
    };
    "Input.insertText" InsertText { text: String };
    "Input.setInterceptDrags" SetInterceptDrags { enabled: bool };
    "Log.enable" EnableLog {};
    "Network.emulateNetworkConditions" SetNetwork { offline: bool, latency: u32, download_throughput: i32, upload_throughput: i32 };
    "Network.enable" EnableNetwork { max_total_buffer_size: u32, max_resource_buffer_size: u32, max_post_data_size: u32 };
    "Page.addScriptToEvaluateOnNewDocument" AddScript { source: Word, world_name: Option<Word> };
    "Page.addScriptToEvaluateOnNewDocument" AddStatement { source: String };
    "Page.captureScreenshot" CaptureArea { clip: Value, capture_beyond_viewport: bool, optimize_for_speed: bool } -> Screenshot;
    "Page.bringToFront" BringToFront {};
    "Page.captureScreenshot" CaptureScreenshot {
        format: Word, quality: Option<u8>, optimize_for_speed: bool
    } -> Screenshot;
    "Page.createIsolatedWorld" CreateIsolatedWorld { frame_id: String, world_name: Word } -> World;
    "Page.enable" EnablePage {};
    "Page.getFrameTree" GetFrameTree {} -> Frames;
    "Page.getNavigationHistory" GetNavigationHistory {} -> NavigationHistory;
    "Page.getResourceContent" GetResourceContent { frame_id: String, url: String } -> Resource;
    "Page.handleJavaScriptDialog" HandleDialog { accept: bool, prompt_text: Option<String> };
    "Page.navigate" Navigate { url: String, frame_id: Option<String> } -> Navigated;
    "Page.navigateToHistoryEntry" NavigateToHistoryEntry { entry_id: i64 };
    "Page.reload" Reload {};
    "Page.resetNavigationHistory" ResetNavigationHistory {};
    "Page.setInterceptFileChooserDialog" SetInterceptFileChooser { enabled: bool };
    "Runtime.callFunctionOn" CallFunctionOn {
        object_id: String, function_declaration: Word, arguments: Vec<Argument>, await_promise: bool, silent: bool
    } -> Evaluated;
    "Runtime.enable" EnableRuntime {};
    "Runtime.evaluate" Evaluate { expression: Word, context_id: Option<Value>, silent: bool } -> Evaluated;
    "Runtime.runIfWaitingForDebugger" RunIfWaiting {};
    "Runtime.setAsyncCallStackDepth" SetAsyncCallStackDepth { max_depth: u32 };
    "Storage.getCookies" GetCookies { browser_context_id: String } -> Cookies;
    "Storage.setCookies" SetCookies { browser_context_id: String, cookies: Vec<Cookie> };
    "Target.createBrowserContext" CreateContext {
        dispose_on_detach: bool, proxy_server: Option<String>, proxy_bypass_list: Option<String>
    } -> Context;
    "Target.createTarget" CreateTarget { url: Word, browser_context_id: String };
    "Target.detachFromTarget" DetachFromTarget { session_id: String };
    "Target.disposeBrowserContext" DisposeContext { browser_context_id: String };
    "Target.setAutoAttach" SetAutoAttach { auto_attach: bool, wait_for_debugger_on_start: bool, flatten: bool };
}

records! {
    Context { browser_context_id: String }
    Cookies { cookies: Vec<Cookie> }
    Described { node: DescribedNode }
    Evaluated { result: RemoteObject, exception_details: Option<ExceptionDetails> }
    Frames { frame_tree: FrameTree }
    Listeners { listeners: Vec<EventListener> }
    Navigated { error_text: String }
    NavigationHistory { current_index: isize, entries: Vec<HistoryEntry> }
    Resolved { object: RemoteObject }
    Resource { content: String, base64_encoded: bool }
    Screenshot { data: Option<String> }
    StorageItems { entries: Vec<(String, String)> }
    World { execution_context_id: Value }
}

/// Holds every new tab, frame and worker until we listen to it, so that nothing it does is missed.
pub const HOLD_NEW_TARGETS: SetAutoAttach =
    SetAutoAttach { auto_attach: true, wait_for_debugger_on_start: true, flatten: true };

/// Only a page's main thread can answer this, and it does so after all that it was sent before.
pub const PING_PAGE: Evaluate = Evaluate { expression: "0", context_id: None, silent: false };

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct About {
    /// Such as `HeadlessChrome/140.0.1.2`.
    pub product: String,
}
