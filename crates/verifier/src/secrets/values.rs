//! Whether a variable's value is a secret, judged by its name and its shape.

use elenchos_host::http::is_loopback;
use url::Url;

/// Anywhere in a name, these make its value a secret.
const SECRET_WORDS: &str = "SECRET TOKEN PASSWORD PASSWD PASSPHRASE CREDENTIAL CREDENTIALS APIKEY";
/// These do only at its end.
const SECRET_ENDINGS: &str = "KEY PASS PIN PWD AUTH DSN SALT PAT SK WEBHOOK";
/// A name that ends so says something about a secret, and is none.
const ABOUT_A_SECRET: &str = "URL URI FILE PATH DIR NAME HEADER TYPE TTL ENDPOINT LENGTH EXPIRY LIFETIME ALGORITHM";
/// A name that ends so describes the application. Its value is harmless unless it looks generated.
const DESCRIPTIVE_ENDINGS: &str = "ADAPTER ALGORITHM BACKEND BUCKET CHANNEL CLASS CONNECTION CURRENCY DATABASE DB \
    DESCRIPTION DIR DIRECTORY DISK DOMAIN DRIVER EMAIL ENGINE ENV ENVIRONMENT FILE FOLDER FORMAT FROM HEADER HOST HOSTNAME \
    HOSTS INDEX LANG LANGUAGE LEVEL LOCALE MAILER MODE MODEL MODULE NAME NAMESPACE OPTIONS PATH PREFIX PROVIDER QUEUE \
    REGION ROOT SCHEMA STORE TABLE THEME TIMEZONE TITLE TYPE TZ USER USERNAME VERSION ZONE";
/// Frameworks send these to every browser.
const PUBLIC_PREFIXES: &str = "NEXT_PUBLIC_ NUXT_PUBLIC_ EXPO_PUBLIC_ PUBLIC_ VITE_ REACT_APP_ VUE_APP_ GATSBY_";
/// Nobody's secret, under any name. Masking these would mangle ordinary text.
const STOCK_VALUES: &str = "password postgres postgresql mariadb secret changeme change-me change_me example placeholder \
    123456 12345678 development production staging testing localhost disabled enabled required optional default undefined";
/// A shorter value is more likely a switch.
const SHORTEST_SECRET: usize = 8;
const SHORTEST_PASSWORD: usize = 6;

/// The value if its name says that it is secret, and the password of an address or a connection string.
pub(super) fn certain_secrets(name: &str, value: &str) -> Vec<String> {
    let words = words_of(name);
    let last = words.last().map(String::as_str).unwrap_or_default();
    let is_password = words.iter().any(|word| word.ends_with("PASSWORD"));
    let is_named_so = is_password
        || words.iter().any(|word| lists(SECRET_WORDS, word))
        || (lists(SECRET_ENDINGS, last) && name != "PWD");
    let is_webhook =
        words.iter().any(|word| word.ends_with("HOOK")) && Url::parse(value).is_ok_and(|it| !is_plain(&it));
    let is_long_enough = value.len() >= if is_password { SHORTEST_PASSWORD } else { SHORTEST_SECRET };
    let whole = (is_webhook || (is_named_so && is_long_enough && !lists(ABOUT_A_SECRET, last))).then_some(value);

    let password = password_in(value).filter(|password| password.len() >= SHORTEST_PASSWORD);
    let decoded = password.map(|it| percent_encoding::percent_decode_str(it).decode_utf8_lossy().into_owned());
    let mut secrets: Vec<String> = whole.into_iter().chain(password).map(str::to_owned).chain(decoded).collect();
    secrets.dedup();
    secrets.retain(|secret| !is_made_up(secret));
    secrets
}

/// For a value in a `.env` file, apart from its [`certain_secrets`]. All others there are treated as secret.
pub(super) fn is_plainly_harmless(name: &str, value: &str) -> bool {
    let is_short = value.len() < SHORTEST_SECRET;
    // A count, a date or a version. A longer run of digits may be an account.
    let is_number = value.len() <= 10 && value.chars().all(|it| it.is_ascii_digit() || ".-_:".contains(it));
    let is_public = PUBLIC_PREFIXES.split_whitespace().any(|prefix| name.starts_with(prefix));
    if is_short || is_number || is_public || is_made_up(value) {
        return true;
    }
    if value.contains("://") || value.starts_with("file:") {
        return value.split(',').all(|address| Url::parse(address.trim()).is_ok_and(|url| is_plain(&url)));
    }
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start));
    let is_descriptive = words_of(name).last().is_some_and(|last| lists(DESCRIPTIVE_ENDINGS, last));
    (is_path || is_descriptive) && !looks_generated(value) && password_in(value).is_none()
}

/// Whether an address grants nothing by being known. The password of one on this machine is a secret of its own.
fn is_plain(url: &Url) -> bool {
    let by_name = |host: &str| host == "localhost" || host.parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback());
    let is_local = is_loopback(url) || url.host_str().is_none_or(by_name);
    let rest = &url[url::Position::BeforePath..];
    if is_local {
        return !looks_generated(rest);
    }
    // The path of a webhook is its key, however it is worded, so only one as short as `/api/v1` is plain.
    url.username().is_empty() && url.password().is_none() && rest.len() <= SHORTEST_SECRET
}

/// Whether some word of it is as long, or as mixed, as only keys are.
fn looks_generated(text: &str) -> bool {
    text.split(|it: char| !it.is_ascii_alphanumeric()).any(|word| {
        let digits = word.chars().filter(char::is_ascii_digit).count();
        word.len() >= 24 || (word.len() >= 10 && digits >= 3 && digits < word.len())
    })
}

fn is_made_up(value: &str) -> bool {
    let value = value.to_lowercase();
    let is_wrapped = |start, end| value.starts_with(start) && value.ends_with(end);
    lists(STOCK_VALUES, &value)
        || ["your-", "your_"].iter().any(|start| value.starts_with(start))
        || value.chars().all(|it| "x*.".contains(it))
        || is_wrapped("<", ">")
        || is_wrapped("${", "}")
}

/// From `scheme://user:password@host`, `user:password@tcp(host)`, or `Pwd=password` among other pairs.
fn password_in(value: &str) -> Option<&str> {
    let in_address = || {
        let authority = value.split_once("://").map(|(_, rest)| rest).or(value.contains("@tcp(").then_some(value))?;
        let (user, password) = authority.split('/').next()?.rsplit_once('@')?.0.split_once(':')?;
        // A database's name or user often doubles as its password in development.
        (user != password).then_some(password)
    };
    let among_pairs = || {
        let separators: &[char] = if value.contains(';') { &[';'] } else { &[' ', '&', '?'] };
        let mut pairs = value.split(separators).filter_map(|pair| pair.split_once('='));
        let is_password = |key: &str| lists("pwd password accountkey sharedaccesskey", &key.trim().to_lowercase());
        pairs.find(|(key, _)| is_password(key)).map(|(_, it)| it.trim().trim_matches(['"', '\'']))
    };
    in_address().or_else(among_pairs)
}

/// In capitals. `authToken` has two.
fn words_of(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    for (character, previous) in name.chars().zip(" ".chars().chain(name.chars())) {
        if "_-.".contains(character) || (character.is_uppercase() && previous.is_lowercase()) {
            words.push(String::new());
        }
        words
            .last_mut()
            .into_iter()
            .filter(|_| !"_-.".contains(character))
            .for_each(|it| it.extend(character.to_uppercase()));
    }
    words
}

fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_or_an_address_gives_a_secret_away() {
        for name in "STRIPE_API_KEY STRIPE_SK db_password SECRET_KEY_BASE PGPASSWORD authToken MYSQL_PWD".split(' ') {
            assert_eq!(certain_secrets(name, "abcdefgh"), ["abcdefgh"], "{name}");
        }
        for name in ["KEYBOARD", "TOKEN_URL", "PWD", "OLDPWD", "SSH_AUTH_SOCK", "PASSWORD_FILE"] {
            assert!(certain_secrets(name, "abcdefgh").is_empty(), "{name}");
        }
        for (name, value, expected) in [
            ("USE_TOKEN", "true", &[][..]),
            ("DB_PASSWORD", "password", &[]),
            ("API_KEY", "your-key-here", &[]),
            ("DATABASE_URL", "postgres://shop:s3cr@t!@localhost/shop", &["s3cr@t!"]),
            ("DATABASE_URL", "postgres://shop:s3cr%40t@localhost/shop", &["s3cr%40t", "s3cr@t"]),
            ("DB", "Server=db;Uid=shop;Pwd=two words;Port=1", &["two words"]),
            ("DB", "host=db password=hunter22 port=1", &["hunter22"]),
            ("DB", "shop:hunter22@tcp(db:3306)/shop", &["hunter22"]),
            ("CHAT_WEBHOOK_URL", "https://chat.test/hooks/abc/def", &["https://chat.test/hooks/abc/def"]),
            ("WEBHOOK_URL", "http://localhost:3000/api/webhook", &[]),
        ] {
            assert_eq!(certain_secrets(name, value), expected, "{value}");
        }
    }

    #[test]
    fn only_what_is_plainly_harmless_is_no_secret() {
        let harmless = "NODE_ENV=development PORT=3000 MAX_BYTES=10485760 APP_NAME=Corner-Shop TZ=Europe/Lisbon \
            AWS_REGION=eu-central-1 API=https://api.shop.test/v1 ORIGINS=http://localhost:3000,http://127.0.0.1:5173 \
            DATABASE_URL=postgres://shop:shop@127.0.0.1:5432/shop_dev?schema=public DB=file:./dev.db UPLOADS=./var/uploads \
            NEXT_PUBLIC_MAP=pk.81hd72hs71 LLM_MODEL=some-model-4-20250101 MAIL_FROM=noreply@shop.test";
        let secret = "MAIL=plainwordsonly ALERTS=https://chat.test/services/team/room SIGNING=a1b2c3d4 PIN=4111111111111111 \
            DB_USER=u8f3k29d7s1x0q DB=postgres://shop:x@db.shop.test/shop CALLBACK=http://localhost:1/?k=81hd72hs71aa";
        for (pairs, expected) in [(harmless, true), (secret, false)] {
            for (name, value) in pairs.split_whitespace().filter_map(|pair| pair.split_once('=')) {
                assert_eq!(is_plainly_harmless(name, value), expected, "{name}");
            }
        }
    }
}
