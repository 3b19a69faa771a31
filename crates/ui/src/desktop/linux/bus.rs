//! The calls of AT-SPI that are used.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use zbus::connection::Builder;
use zbus::{Connection, Error, Result};
use zbus::{DynamicType, OwnedObjectPath, OwnedVariant, Type};

use crate::view::Rect;

const ROOT: &str = "/org/a11y/atspi/accessible/root";
const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
const MOST_OPEN_CALLS: usize = 96;

/// Something accessible.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Object {
    /// Its program's name on the bus.
    pub owner: String,
    path: String,
}

impl From<(String, OwnedObjectPath)> for Object {
    fn from((owner, path): (String, OwnedObjectPath)) -> Self {
        Self { owner, path: path.as_str().to_owned() }
    }
}

impl Object {
    fn application(&self) -> Self {
        Self { owner: self.owner.clone(), path: ROOT.into() }
    }
}

/// Numbered as in `AtspiStateType`.
#[derive(Debug, Clone, Copy)]
pub enum State {
    Active = 1,
    Checked = 4,
    Defunct = 6,
    Editable = 7,
    Expandable = 9,
    Expanded = 10,
    Focused = 12,
    Iconified = 15,
    Modal = 16,
    MultiLine = 17,
    Pressed = 20,
    Selectable = 22,
    Selected = 23,
    Sensitive = 24,
    Showing = 25,
    Visible = 30,
    Checkable = 41,
    Indeterminate = 32,
    ReadOnly = 43,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct States(u64);

impl States {
    pub fn has(self, state: State) -> bool {
        self.0 >> state as u8 & 1 == 1
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Toolkit {
    /// GTK 3, and others that go through ATK.
    #[default]
    Atk,
    Gtk4,
    Qt,
}

pub async fn accessibility_address(session: &str) -> Result<String> {
    let session = Builder::address(session).build().await?;
    let reply = session.call_method(Some("org.a11y.Bus"), "/org/a11y/bus", Some("org.a11y.Bus"), "GetAddress", &());
    let address: String = reply.await?.body().deserialize()?;
    // This starts the registry, which some toolkits look for only once.
    Bus::connect(&address).await?.applications().await?;
    Ok(address)
}

/// Whether the object answered, and merely lacks what was asked for.
pub fn is_refusal(error: &Error) -> bool {
    use zbus::fdo::Error::{
        Failed, InvalidArgs, NotSupported, UnknownInterface, UnknownMethod, UnknownObject, UnknownProperty,
    };
    match error {
        Error::MethodError(..) => true,
        Error::FDO(standard) => matches!(
            **standard,
            Failed(_)
                | InvalidArgs(_)
                | NotSupported(_)
                | UnknownInterface(_)
                | UnknownMethod(_)
                | UnknownObject(_)
                | UnknownProperty(_)
        ),
        _ => false,
    }
}

/// Takes a refusal for nothing. Any other failure must not pass for an empty answer.
pub fn if_offered<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if is_refusal(&error) => Ok(None),
        answer => answer.map(Some),
    }
}

pub struct Bus {
    connection: Connection,
    open_calls: Semaphore,
}

impl Bus {
    pub async fn connect(address: &str) -> Result<Self> {
        Ok(Self::over(Builder::address(address).build().await?))
    }

    fn over(connection: Connection) -> Self {
        Self { connection, open_calls: Semaphore::new(MOST_OPEN_CALLS) }
    }

    /// A connection of its own to the object's program, where that offers one.
    ///
    /// ATK serves one call at a time on each. A click that runs a dialog would leave ours dead until it closes.
    pub async fn side_line(&self, object: &Object) -> Option<Self> {
        let address: String =
            self.call(&object.application(), "Application", "GetApplicationBusAddress", &()).await.ok()?;
        let address = Some(address.as_str()).filter(|address| address.starts_with("unix:"))?;
        Builder::address(address).p2p().build().await.ok().map(Self::over)
    }

    async fn send<B, R>(&self, object: &Object, interface: &str, method: &str, body: &B) -> Result<R>
    where
        B: Serialize + DynamicType,
        R: DeserializeOwned + Type,
    {
        let _turn = self.open_calls.acquire().await;
        let call = self.connection.call_method(Some(&*object.owner), &*object.path, Some(interface), method, body);
        call.await?.body().deserialize()
    }

    pub async fn call<B, R>(&self, object: &Object, interface: &str, method: &str, body: &B) -> Result<R>
    where
        B: Serialize + DynamicType,
        R: DeserializeOwned + Type,
    {
        self.send(object, &format!("org.a11y.atspi.{interface}"), method, body).await
    }

    pub async fn property<T: TryFrom<OwnedVariant>>(&self, object: &Object, interface: &str, name: &str) -> Result<T> {
        let value: OwnedVariant =
            self.send(object, PROPERTIES, "Get", &(format!("org.a11y.atspi.{interface}"), name)).await?;
        T::try_from(value).map_err(|_| Error::IncorrectType)
    }

    pub async fn set_number(&self, object: &Object, number: f64) -> Result<()> {
        self.send(object, PROPERTIES, "Set", &("org.a11y.atspi.Value", "CurrentValue", OwnedVariant::from(number)))
            .await
    }

    pub async fn applications(&self) -> Result<Vec<Object>> {
        self.children(&Object { owner: "org.a11y.atspi.Registry".into(), path: ROOT.into() }).await
    }

    /// The bus knows this, so nothing is asked of a program that may not be ours.
    pub async fn process_of(&self, object: &Object) -> Result<u32> {
        let daemon = Object { owner: "org.freedesktop.DBus".into(), path: "/org/freedesktop/DBus".into() };
        self.send(&daemon, &daemon.owner, "GetConnectionUnixProcessID", &object.owner).await
    }

    pub async fn toolkit(&self, application: &Object) -> Result<Toolkit> {
        let property = async |name| if_offered(self.property::<String>(application, "Application", name).await);
        let (name, version) = tokio::try_join!(property("ToolkitName"), property("Version"))?;
        Ok(match name.unwrap_or_default().to_lowercase().as_str() {
            "qt" => Toolkit::Qt,
            "gtk" if !version.unwrap_or_default().starts_with(['2', '3']) => Toolkit::Gtk4,
            _ => Toolkit::Atk,
        })
    }

    pub async fn children(&self, object: &Object) -> Result<Vec<Object>> {
        let children: Vec<(String, OwnedObjectPath)> = self.call(object, "Accessible", "GetChildren", &()).await?;
        Ok(children.into_iter().map(Object::from).collect())
    }

    pub async fn states(&self, object: &Object) -> Result<States> {
        let words: Vec<u32> = self.call(object, "Accessible", "GetState", &()).await?;
        Ok(States(words.iter().take(2).rev().fold(0, |bits, word| bits << 32 | u64::from(*word))))
    }

    pub async fn labels(&self, object: &Object) -> Result<Vec<Object>> {
        const LABELLED_BY: u32 = 2;
        let relations: Vec<(u32, Vec<(String, OwnedObjectPath)>)> =
            self.call(object, "Accessible", "GetRelationSet", &()).await?;
        Ok(relations.into_iter().filter(|it| it.0 == LABELLED_BY).flat_map(|it| it.1).map(Object::from).collect())
    }

    pub async fn text(&self, object: &Object) -> Result<String> {
        let length: i32 = self.property(object, "Text", "CharacterCount").await?;
        if length == 0 { Ok(String::new()) } else { self.call(object, "Text", "GetText", &(0, length)).await }
    }

    /// On the screen, but for GTK 4, which knows only the place in the window.
    pub async fn extents(&self, object: &Object, toolkit: Toolkit) -> Result<Rect> {
        let (x, y, width, height): (i32, i32, i32, i32) =
            self.call(object, "Component", "GetExtents", &u32::from(toolkit == Toolkit::Gtk4)).await?;
        Ok(match x {
            i32::MIN => Rect::default(),
            _ => Rect { x: x.into(), y: y.into(), width: width.into(), height: height.into() },
        })
    }

    /// Whether the object takes the pointer at the centre of `rect`, which is in its window's coordinates.
    pub async fn takes_pointer(&self, object: &Object, rect: Rect) -> Result<bool> {
        const IN_WINDOW: u32 = 1;
        let point = ((rect.x + rect.width / 2.0) as i32, (rect.y + rect.height / 2.0) as i32, IN_WINDOW);
        let hit: Option<(String, OwnedObjectPath)> =
            if_offered(self.call(object, "Component", "GetAccessibleAtPoint", &point).await)?;
        Ok(hit.is_none_or(|(_, path)| !path.as_str().ends_with("/null")))
    }

    /// The names of the object's actions, in lower case and in the order of their indexes.
    pub async fn actions(&self, object: &Object) -> Result<Vec<String>> {
        let count: Option<i32> = if_offered(self.property(object, "Action", "NActions").await)?;
        let name =
            async |index: i32| self.call(object, "Action", "GetName", &index).await.map(|it: String| it.to_lowercase());
        futures_util::future::try_join_all((0..count.unwrap_or(0).min(16)).map(name)).await
    }
}
