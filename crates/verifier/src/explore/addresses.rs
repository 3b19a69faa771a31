//! Addresses as they are the same for every start of the application: without its origin.

use std::collections::HashSet;

use elenchos_ui::web::{names_a_write, names_signing_out};
use url::{Position, Url};

/// The address of a page of the application at `start`. A fragment counts only if it is a route.
pub(super) fn page_address(start: &Url, url: &str) -> Option<String> {
    let url = start.join(url).ok().filter(|url| url.origin() == start.origin())?;
    let is_route = url.fragment().is_some_and(|it| it.len() > 1 && it.starts_with(['/', '!']));
    let address = &url[Position::BeforePath..if is_route { Position::AfterFragment } else { Position::AfterQuery }];
    // Two slashes would begin the name of another host.
    Some(address.to_owned()).filter(|address| !address.starts_with("//"))
}

/// What the addresses of pages of one kind have in common: `/orders/*?page`.
pub(super) fn template_of(address: &str) -> String {
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    let path = path.strip_suffix("index.html").or(path.strip_suffix(".html")).unwrap_or(path);
    let is_id =
        |part: &str| part.starts_with(|it: char| it.is_ascii_digit()) || part.matches(char::is_numeric).count() > 2;
    let path = path.split('/').map(|part| if is_id(part) { "*" } else { part }).collect::<Vec<_>>().join("/");
    let keys =
        query.split('&').filter(|pair| !pair.is_empty()).flat_map(|pair| ["?", pair.split('=').next().unwrap_or(pair)]);
    path + &keys.collect::<String>()
}

/// Those that `text` spells out, and then those among the `known`, each with its link's name, that share a word with it.
pub(crate) fn addresses_about(text: &str, here: &Url, known: impl Iterator<Item = (String, String)>) -> Vec<String> {
    let stems = |text: &str| -> HashSet<String> {
        let words =
            text.split(|it: char| !it.is_alphabetic()).map(|word| word.to_lowercase().trim_end_matches('s').to_owned());
        words.filter(|word| word.len() > 3 && !["link", "page", "html"].contains(&word.as_str())).collect()
    };
    let (wanted, mut seen) = (stems(text), HashSet::new());
    let spelt_out = text.split([' ', '\n', '"', '`', '(']).filter(|word| word.starts_with('/'));
    let spelt_out = spelt_out.filter_map(|word| page_address(here, word.trim_end_matches(['.', ',', ')', ';', ':'])));
    let known = known
        .filter(|(name, _)| !names_signing_out(name))
        .filter_map(|(name, url)| Some((name, page_address(here, &url)?)));
    let named = known.filter(|(name, address)| !stems(&format!("{name} {address}")).is_disjoint(&wanted));
    seen.extend(page_address(here, "").map(|address| template_of(&address)));
    let all = spelt_out.chain(named.map(|(_, address)| address));
    all.filter(|it| !names_signing_out(it) && !names_a_write(it) && seen.insert(template_of(it))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_of_the_application_or_is_none() {
        let start = Url::parse("http://localhost:4000/shop/").unwrap();
        let address = |url| page_address(&start, url);
        assert_eq!(address("http://localhost:4000/a?b=1#top").unwrap(), "/a?b=1");
        assert_eq!(address("#/cart").unwrap(), "/shop/#/cart");
        for other in ["http://localhost:4001/", "mailto:a@example.test", "http://localhost:4000//example.test/"] {
            assert_eq!(address(other), None, "{other}");
        }
    }

    #[test]
    fn pages_of_one_kind_share_a_template() {
        assert_eq!(template_of("/v2/orders/17/edit?tab=a&page=2"), "/v2/orders/*/edit?tab?page");
    }
}
