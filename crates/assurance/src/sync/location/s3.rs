//! A bucket of S3, or of a server that speaks its protocol.

use std::collections::BTreeSet;
use std::time::Duration;

use async_trait::async_trait;
use elenchos_base::Code;
use futures_util::{StreamExt, TryStreamExt, stream};
use http_body_util::BodyExt;
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
};
use object_store::path::Path;
use object_store::{ClientOptions, Error, ObjectStore, ObjectStoreExt, PutMode, RetryConfig};
use url::Url;

use super::credentials::{Keys, variable};
use super::{Access, LARGEST_OBJECT, Location, Object};
use crate::stream::Stop;
use crate::sync::fault::fault;

/// The key of an object that stays in the bucket, so that one refused write shows that nothing is overwritten.
const PROBE: &str = "write-probe";
const PARALLEL_READS: usize = 8;

/// `s3://BUCKET/PREFIX?endpoint=URL&region=REGION`.
pub struct Bucket {
    name: String,
    prefix: Path,
    endpoint: Option<String>,
    region: Option<String>,
}

impl Bucket {
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
        let url = Url::parse(text).map_err(|error| error.to_string())?;
        let mut bucket = Self {
            name: url.host_str().filter(|name| is_name(name)).ok_or("it names no bucket")?.into(),
            prefix: Path::from_url_path(url.path()).map_err(|error| error.to_string())?,
            endpoint: ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"].into_iter().find_map(variable),
            region: ["AWS_REGION", "AWS_DEFAULT_REGION"].into_iter().find_map(variable),
        };
        for (name, value) in url.query_pairs() {
            match &*name {
                "endpoint" => bucket.endpoint = Some(value.into()),
                "region" => bucket.region = Some(value.into()),
                _ => return Err("its only parameters are endpoint and region".into()),
            }
        }
        if let Some(endpoint) = &mut bucket.endpoint {
            let url = Url::parse(endpoint).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            let url = url.filter(|url| url.username().is_empty() && url.password().is_none());
            *endpoint = url.ok_or("its endpoint is not an HTTP address, or holds credentials")?.into();
        }
        if bucket.region.as_deref().is_none_or(is_name) {
            Ok(bucket)
        } else {
            Err("its region is not a valid name".into())
        }
    }
}

/// Our own HTTP client: it follows no redirect, and spares the build a second TLS library.
#[derive(Debug, Clone)]
struct Http(reqwest::Client);

impl HttpConnector for Http {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.clone()))
    }
}

#[async_trait]
impl HttpService for Http {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let broken = |error: reqwest::Error| {
            HttpError::new(if error.is_connect() { HttpErrorKind::Connect } else { HttpErrorKind::Interrupted }, error)
        };
        let (head, body) = request.into_parts();
        let request = self.0.request(head.method, head.uri.to_string()).headers(head.headers);
        let answer = request.body(body.collect().await?.to_bytes()).send().await.map_err(broken)?;
        let (status, headers) = (answer.status(), answer.headers().clone());
        let body = elenchos_host::http::body_up_to(LARGEST_OBJECT, answer).await.map_err(broken)?.ok_or_else(|| {
            let why = format!("its reply is larger than {} MB", LARGEST_OBJECT >> 20);
            HttpError::new(HttpErrorKind::Decode, std::io::Error::other(why))
        })?;
        let mut response = HttpResponse::new(body.into());
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        Ok(response)
    }
}

pub struct S3 {
    bucket: AmazonS3,
    prefix: Path,
}

fn is_denial(error: &Error) -> bool {
    // A listing's status is only in its message.
    matches!(error, Error::PermissionDenied { .. } | Error::Unauthenticated { .. })
        || ["403 Forbidden", "401 Unauthorized"].iter().any(|status| error.to_string().contains(status))
}

fn failed(error: Error) -> Stop {
    fault(if is_denial(&error) { Code::SyncLocationDenied } else { Code::SyncLocationUnreachable }, error.to_string())
}

impl S3 {
    /// With keys given, `object_store` never asks an instance metadata service for any.
    pub fn open(location: &str, keys: Keys) -> Result<Self, Stop> {
        let Bucket { name, prefix, endpoint, region } = Bucket::parse(location)
            .map_err(|why| fault(Code::SyncLocationUnreachable, format!("{location}: {why}")))?;
        let server = Url::parse(endpoint.as_deref().unwrap_or("https://s3.amazonaws.com"))
            .map_err(|error| fault(Code::SyncLocationUnreachable, error.to_string()))?;
        let client = elenchos_host::http::builder(&server)
            .connect_timeout(Duration::from_secs(10))
            .timeout(Duration::from_secs(300));
        let mut builder = AmazonS3Builder::new()
            .with_http_connector(Http(
                client.build().map_err(|error| fault(Code::SyncLocationUnreachable, error.to_string()))?,
            ))
            .with_retry(RetryConfig { max_retries: 2, ..RetryConfig::default() })
            .with_bucket_name(name)
            .with_region(region.unwrap_or_else(|| "us-east-1".into()))
            .with_access_key_id(keys.id)
            .with_secret_access_key(keys.secret);
        builder = keys.token.into_iter().fold(builder, AmazonS3Builder::with_token);
        builder = endpoint.into_iter().fold(builder, AmazonS3Builder::with_endpoint);
        Ok(Self { bucket: builder.build().map_err(failed)?, prefix })
    }

    fn path(&self, key: &str) -> Path {
        self.prefix.parts().chain(key.split('/').map(Into::into)).collect()
    }

    async fn get(&self, key: String) -> Result<Option<Vec<u8>>, Stop> {
        match self.bucket.get(&self.path(&key)).await {
            Err(Error::NotFound { .. }) => Ok(None),
            found => Ok(Some(found.map_err(failed)?.bytes().await.map_err(failed)?.into())),
        }
    }

    /// Writes an object unless it exists, and returns whether it was new.
    async fn put(&self, key: &str, bytes: Vec<u8>) -> Result<bool, Error> {
        match self.bucket.put_opts(&self.path(key), bytes.into(), PutMode::Create.into()).await {
            Err(Error::AlreadyExists { .. }) => Ok(false),
            put => put.map(|_| true),
        }
    }
}

#[async_trait]
impl Location for S3 {
    async fn names(&self, folder: &str) -> Result<BTreeSet<String>, Stop> {
        let listed = self.bucket.list_with_delimiter(Some(&self.path(folder))).await.map_err(failed)?;
        Ok(listed.objects.iter().filter_map(|object| object.location.filename()).map(Into::into).collect())
    }

    async fn read(&self, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>, Stop> {
        let reads: Vec<_> = keys.iter().map(|key| self.get(key.clone())).collect();
        stream::iter(reads).buffered(PARALLEL_READS).try_collect().await
    }

    async fn create(&self, objects: Vec<Object>) -> Result<(), Stop> {
        for object in objects {
            let is_new = self.put(&object.key, object.bytes.clone()).await.map_err(|error| {
                let code =
                    if is_denial(&error) { Code::SyncLocationRefusedWrite } else { Code::SyncPublicationUnknown };
                fault(code, error.to_string())
            })?;
            // A retry finds its own first attempt there.
            if !is_new && object.is_record() && self.get(object.key.clone()).await?.as_ref() != Some(&object.bytes) {
                return Err(fault(Code::SyncPositionTaken, format!("someone else wrote {}", object.key)));
            }
        }
        Ok(())
    }

    async fn access(&self) -> Result<Access, Stop> {
        for _ in 0..2 {
            match self.put(PROBE, b"\n".into()).await {
                Ok(true) => {}
                Ok(false) => return Ok(Access::Writable),
                Err(error) if is_denial(&error) => return Ok(Access::ReadOnly(error.to_string())),
                Err(error) => return Err(failed(error)),
            }
        }
        Ok(Access::Unguarded("the server ignores If-None-Match, so one push could overwrite another".into()))
    }
}
