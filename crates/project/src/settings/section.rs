//! A setting is declared once, in a `section!`. Its field, its default, its reading, its schema and its part in an
//! approval all come from there.

use elenchos_base::{Json, Problem, schema, text};
use serde_json::Value;

use super::format::Format;

/// Declares an object of a settings file. Each key is written as:
///
/// ```text
/// /// What an editor says about it.
/// "key" approved pub field: Type as Format = default,
/// ```
///
/// A key is `approved` if it could make a pass cheaper, so that changing it undoes an approval, and else `free`.
/// Unless they are given, the format is `Usual` and the default is the type's own.
macro_rules! section {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {$(
            $(#[doc = $doc:literal])+
            $key:literal $approval:ident $field_vis:vis $field:ident: $type:ty $(as $format:ty)? $(= $default:expr)?,
        )*}
        $(not_in_files { $(#[$other_meta:meta])* $other_vis:vis $other:ident: $other_type:ty, })?
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq)]
        $vis struct $name {
            $($(#[doc = $doc])+ $field_vis $field: $type,)*
            $($(#[$other_meta])* $other_vis $other: $other_type,)?
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: section!(@default $($default)?),)* $($other: Default::default(),)? }
            }
        }

        impl $crate::settings::section::Section for $name {
            const KEYS: &[$crate::settings::section::Key<Self>] = &[$($crate::settings::section::Key {
                name: $key,
                description: concat!($($doc),+),
                is_approved: section!(@approval $approval),
                lay_over: |to, json| <section!(@format $($format)?) as Format<$type>>::lay_over(&mut to.$field, json),
                schema: <section!(@format $($format)?) as Format<$type>>::schema,
                write: |from| <section!(@format $($format)?) as Format<$type>>::write(&from.$field),
            }),*];
        }
    };
    (@approval approved) => { true };
    (@approval free) => { false };
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
    (@format) => { $crate::settings::format::Usual };
    (@format $format:ty) => { $format };
}

pub(super) struct Key<T> {
    pub name: &'static str,
    pub description: &'static str,
    pub is_approved: bool,
    pub lay_over: fn(&mut T, &Json) -> Result<(), Problem>,
    pub schema: fn() -> Value,
    pub write: fn(&T) -> Value,
}

pub(super) trait Section: Default + 'static {
    const KEYS: &[Key<Self>];

    fn names() -> Vec<&'static str> {
        Self::KEYS.iter().map(|key| key.name).collect()
    }

    fn schema_requiring(required: &[&str]) -> Value {
        schema::object(required, Self::KEYS.iter().map(|key| (key.name, (key.schema)(), key.description.trim())))
    }

    /// The approved keys of the section called `name`. Those at their default are left out, so that a new key does not
    /// undo old approvals.
    fn approved(&self, name: &str) -> Vec<(String, Value)> {
        let default = Self::default();
        let given = Self::KEYS.iter().filter(|key| key.is_approved && (key.write)(self) != (key.write)(&default));
        given.map(|key| (format!("{name}.{}", key.name), (key.write)(self))).collect()
    }
}

/// The format of a section: each key that a file gives is laid over what is there.
pub(super) struct Keys;

impl<T: Section> Format<T> for Keys {
    fn read(json: &Json) -> Result<T, Problem> {
        let mut section = T::default();
        Self::lay_over(&mut section, json).map(|()| section)
    }

    fn lay_over(to: &mut T, json: &Json) -> Result<(), Problem> {
        json.members()?.iter().try_for_each(|(name, value)| match T::KEYS.iter().find(|key| key.name == name) {
            Some(key) => (key.lay_over)(to, value),
            None => Err(unknown_key(name, value, &T::names())),
        })
    }

    fn schema() -> Value {
        T::schema_requiring(&[])
    }

    fn write(section: &T) -> Value {
        T::KEYS.iter().map(|key| (key.name, (key.write)(section))).collect()
    }
}

fn unknown_key(key: &str, value: &Json, known: &[&str]) -> Problem {
    let mut problem = value.unknown_key(key, known);
    if text::nearest(key, known.iter().copied()).is_none()
        && let Some((home, _)) = super::keys_by_section().iter().find(|(_, keys)| keys.contains(&key))
    {
        problem.hint = format!("did you mean `{home}.{key}`?");
    }
    problem
}
