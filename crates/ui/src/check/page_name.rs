//! Which page this is, as its main heading, its title, its address or its navigation says.

use elenchos_evidence::Outcome;
use url::Url;

use super::condition::require_working_page;
use crate::view::{Kind, View, words_of};

/// Names that stand for one page.
const SYNONYMS: &[&[&str]] = &[
    &["login", "signin", "logon"],
    &["signup", "register", "registration", "createaccount"],
    &["cart", "basket", "shoppingcart"],
    &["home", "main", "start", "index", "landing"],
];

fn key(name: &str) -> String {
    let joined = words_of(name)
        .into_iter()
        .filter(|it| !matches!(&**it, "my" | "your" | "the" | "page" | "html"))
        .collect::<String>();
    SYNONYMS
        .iter()
        .find(|names| names.contains(&&*joined))
        .map_or(joined.trim_end_matches('s'), |names| names[0])
        .to_owned()
}

pub fn is_named(view: &View, name: &str) -> Result<String, Outcome> {
    let (expected, wanted) = (format!("the \"{name}\" page"), key(name));
    require_working_page(view, &expected)?;
    let headings = || view.of_kind(view.all(), Kind::Heading).filter(|it| view.is_in_sight(*it));
    let main = headings().min_by_key(|it| view.node(*it).level).map(|it| view.text(it));
    let path = Url::parse(&view.page.url)
        .map(|it| format!("{}{}", it.path(), it.fragment().filter(|it| it.starts_with('/')).unwrap_or_default()))
        .unwrap_or_default();
    let last = path.split('/').rfind(|part| !part.is_empty()).unwrap_or("home");
    let is_it = |text: &str| !wanted.is_empty() && key(text) == wanted;
    let seen = format!("{path}, headed \"{}\"", main.unwrap_or(&view.page.title));
    // An application may keep its address and title while it asks for a password.
    let asks_for_password = main.is_some_and(|it| key(it) == "login") && wanted != "login";
    let links = || {
        view.of_kind(view.all(), Kind::Link)
            .filter(|it| is_it(view.text(*it)))
            .filter_map(|it| view.node(it).href.as_deref())
    };
    let is_here = |href: &str| href.split('?').next() == view.page.url.split('?').next();
    let says_so = main.is_some_and(is_it)
        || is_it(last)
        || view.page.title.split(['|', '·', '–', '—', '-', ':']).any(is_it)
        || links().any(is_here);
    match () {
        () if says_so && !asks_for_password => Ok(seen),
        () if asks_for_password || key(last) == "login" || links().next().is_some() => {
            Err(Outcome::violated(expected, seen))
        }
        () => Err(Outcome::undecided(format!(
            "nothing says whether {seen} is {expected}; check its address or a text on it"
        ))),
    }
}
