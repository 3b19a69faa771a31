//! Every event that we listen for, with the fields that we read.

use serde::Deserialize;
use serde_json::Value;

use super::types::{
    AuthChallenge, ExceptionDetails, Frame, Initiator, LogEntry, RemoteObject, Request, Response, SocketFrame,
    TargetInfo,
};

macro_rules! events {
    ($($method:literal $name:ident { $($field:ident: $type:ty),* };)*) => {
        pub enum Event {
            $($name { $($field: $type),* },)*
            Other,
        }

        impl Event {
            pub fn read(method: &str, params: Value) -> serde_json::Result<Self> {
                Ok(match method {
                    $($method => {
                        #[derive(Default, Deserialize)]
                        #[serde(default, rename_all = "camelCase")]
                        struct Params { $($field: $type),* }
                        let Params { $($field),* } = serde_json::from_value::<Option<_>>(params)?.unwrap_or_default();
                        Self::$name { $($field),* }
                    })*
                    _ => Self::Other,
                })
            }
        }
    };
}

events! {
    "Browser.downloadProgress" DownloadProgress { guid: String, state: String };
    "Browser.downloadWillBegin" DownloadWillBegin { frame_id: String, guid: String, suggested_filename: String };
    "Fetch.authRequired" AuthRequired { request_id: String, auth_challenge: AuthChallenge };
    "Fetch.requestPaused" RequestPaused { request_id: String, request: Request, resource_type: String, frame_id: String, network_id: String };
    "Input.dragIntercepted" DragIntercepted { data: Value };
    "Inspector.targetCrashed" TargetCrashed {};
    "Log.entryAdded" LogEntryAdded { entry: LogEntry };
    "Network.dataReceived" DataReceived { request_id: String };
    "Network.loadingFailed" LoadingFailed { request_id: String, error_text: String, canceled: bool };
    "Network.loadingFinished" LoadingFinished { request_id: String };
    "Network.requestWillBeSent" RequestWillBeSent {
        request_id: String, request: Request, r#type: String, frame_id: String, loader_id: String,
        initiator: Initiator, redirect_response: Option<Response>
    };
    "Network.responseReceived" ResponseReceived { request_id: String, response: Response };
    "Network.webSocketCreated" SocketCreated { request_id: String, url: String };
    "Network.webSocketClosed" SocketClosed { request_id: String };
    "Network.webSocketFrameError" SocketFailed { request_id: String, error_message: String };
    "Network.webSocketFrameReceived" SocketReceived { request_id: String, response: SocketFrame };
    "Network.webSocketFrameSent" SocketSent { request_id: String, response: SocketFrame };
    "Page.downloadWillBegin" FrameDownloads { frame_id: String };
    "Page.fileChooserOpened" FileChooserOpened { backend_node_id: Option<i64>, mode: String };
    "Page.frameAttached" FrameAttached { frame_id: String };
    "Page.frameDetached" FrameDetached { frame_id: String, reason: String };
    "Page.frameNavigated" FrameNavigated { frame: Frame };
    "Page.frameRequestedNavigation" FrameRequestedNavigation {
        frame_id: String, url: String, disposition: String, reason: String
    };
    "Page.frameStartedLoading" FrameStartedLoading { frame_id: String };
    "Page.frameStoppedLoading" FrameStoppedLoading { frame_id: String };
    "Page.javascriptDialogClosed" DialogClosed { result: bool, user_input: String };
    "Page.javascriptDialogOpening" DialogOpening { r#type: String, message: String, default_prompt: String };
    "Page.navigatedWithinDocument" NavigatedWithinDocument { frame_id: String, url: String };
    "Page.windowOpen" WindowOpen { url: String };
    "Runtime.consoleAPICalled" ConsoleCalled { r#type: String, args: Vec<RemoteObject> };
    "Runtime.exceptionThrown" ExceptionThrown { exception_details: ExceptionDetails };
    "Target.attachedToTarget" Attached { session_id: String, target_info: TargetInfo };
    "Target.detachedFromTarget" Detached { session_id: String };
}
