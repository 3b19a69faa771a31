//! `elenchos install-browser`: fetches Chrome for Testing's headless shell into the cache folder.

use std::error::Error;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use elenchos_base::paths::{create_private_folder, remove_tree};
use elenchos_base::{Code, Problem};
use elenchos_evidence::{interrupted, storage_problem};
use elenchos_host::http;
use elenchos_ui::web::{Browser, Sandbox, System, browsers_folder};
use reqwest::{Client, StatusCode};

use crate::context::Context;
use crate::exit::Exit;

const VERSIONS: &str = "https://googlechromelabs.github.io/chrome-for-testing";
const DOWNLOADS: &str = "https://storage.googleapis.com/chrome-for-testing-public";
const PROGRAM: &str = "chrome-headless-shell";
const MOST_TRIES: u32 = 4;
const LARGEST_ARCHIVE: u64 = 1 << 30;

type Failure = Box<dyn Error + Send + Sync>;

pub async fn run(context: &Context) -> Result<Exit, Problem> {
    let system = System::this();
    let instead = format!("run `{}`", system.package_command());
    let lacking = || Problem::new(Code::NoBrowser, "Chrome for Testing has no build for this system", &instead);
    let platform = system.platform().ok_or_else(lacking)?;
    let homeless = || Problem::new(Code::StorageFailed, "there is no cache folder", "set ELENCHOS_HOME to a folder");
    let folder = browsers_folder().ok_or_else(homeless)?;
    create_private_folder(&folder).map_err(|error| storage_problem(&folder, error))?;

    let failed = |error: Failure| {
        let url = error.downcast_ref::<reqwest::Error>().and_then(reqwest::Error::url);
        let from = url.map(|url| format!(" from {}", url.origin().ascii_serialization())).unwrap_or_default();
        let message = format!("the browser could not be installed{from}: {}", http::root_cause(&*error));
        Problem::new(Code::BrowserDownloadFailed, message, format!("try again, or {instead}"))
    };
    let installing = context.cancel.run_until_cancelled(install(context, &folder, platform));
    let (version, program) = installing.await.ok_or_else(interrupted)?.map_err(failed)?;
    let result = serde_json::json!({ "version": version, "path": program });
    context.console.result(&result, || format!("The headless shell {version} is installed: {}", program.display()));
    Ok(Exit::Success)
}

async fn install(context: &Context, folder: &Path, platform: &str) -> Result<(String, PathBuf), Failure> {
    let lock = File::create(folder.join(".lock"))?;
    lock.try_lock().map_err(|_| "another `install-browser` is running")?;
    let mirror = std::env::var("ELENCHOS_BROWSER_MIRROR").ok().filter(|it| !it.is_empty());
    let base = |usual| mirror.as_deref().unwrap_or(usual).trim_end_matches('/');
    let client = http::for_downloads()?;
    let version = stable_version(&client, base(VERSIONS)).await?;
    let name = format!("{PROGRAM}-{platform}");
    let within = Path::new(&name).join(PROGRAM).with_extension(std::env::consts::EXE_EXTENSION);
    let (place, staged, part) = (folder.join(&version), folder.join(".staged"), folder.join(format!(".{version}.zip")));
    if require_start(context, &place.join(&within)).await.is_err() {
        let url = format!("{}/{version}/{platform}/{name}.zip", base(DOWNLOADS));
        context.console.progress(&format!("downloading the headless shell {version}"));
        for tries in 1.. {
            match download(context, &client, &url, &part).await.and_then(|()| unpack(&part, &staged)) {
                Ok(()) => break,
                Err(error) if tries == MOST_TRIES => return Err(error),
                Err(error) => context.console.progress(&format!("{}; trying again", http::root_cause(&*error))),
            }
            tokio::time::sleep(Duration::from_millis(250) * tries).await;
        }
        // It would hide a browser that works.
        require_start(context, &staged.join(&within)).await?;
        remove_tree(&place)?;
        fs::rename(&staged, &place)?;
    }
    let older = fs::read_dir(folder)?.flatten().map(|it| it.path()).filter(|it| *it != place && !it.ends_with(".lock"));
    // One that is running cannot be removed on Windows.
    older.for_each(|it| drop(remove_tree(&it).or_else(|_| fs::remove_file(&it))));
    Ok((version, place.join(within)))
}

async fn require_start(context: &Context, program: &Path) -> Result<(), Failure> {
    Browser::launch(&context.launcher, program, true, Sandbox::WherePossible).await?.close().await;
    Ok(())
}

async fn stable_version(client: &Client, base: &str) -> Result<String, Failure> {
    let reply = client.get(format!("{base}/LATEST_RELEASE_STABLE")).send().await?.error_for_status()?;
    let text = String::from_utf8(http::body_up_to(100, reply).await?.unwrap_or_default()).unwrap_or_default();
    // It becomes a part of a path.
    let is_version = text.trim().split('.').all(|part| part.parse::<u32>().is_ok());
    if is_version { Ok(text.trim().to_owned()) } else { Err("the server did not name a version".into()) }
}

/// Goes on from what an earlier try has left in `part`.
async fn download(context: &Context, client: &Client, url: &str, part: &Path) -> Result<(), Failure> {
    let mut file = File::options().create(true).write(true).truncate(false).open(part)?;
    let mut done = file.seek(std::io::SeekFrom::End(0))?;
    let reply = client.get(url).header("range", format!("bytes={done}-")).send().await?;
    if reply.status() == StatusCode::RANGE_NOT_SATISFIABLE {
        return Ok(());
    }
    let mut reply = reply.error_for_status()?;
    if reply.status() != StatusCode::PARTIAL_CONTENT {
        file.set_len(0)?;
        done = file.seek(std::io::SeekFrom::Start(0))?;
    }
    let total = reply.content_length().map(|rest| done.saturating_add(rest));
    let step = total.map_or(10_000_000, |total| total / 10).max(1);
    while let Some(chunk) = reply.chunk().await? {
        file.write_all(&chunk)?;
        let before = std::mem::replace(&mut done, file.stream_position()?);
        if done > LARGEST_ARCHIVE {
            return Err("the download is larger than 1 GiB".into());
        }
        if done / step > before / step {
            let of_total = total.map(|total| format!(" of {}", total / 1_000_000)).unwrap_or_default();
            context.console.progress(&format!("  {}{of_total} MB", done / 1_000_000));
        }
    }
    Ok(())
}

/// Each file's checksum is checked. The archive is removed, so that a damaged one is fetched again.
fn unpack(archive: &Path, to: &Path) -> Result<(), Failure> {
    remove_tree(to)?;
    let unpacked = zip::ZipArchive::new(File::open(archive)?).and_then(|mut it| it.extract(to));
    fs::remove_file(archive)?;
    unpacked.map_err(|error| format!("the download is damaged ({error})").into())
}
