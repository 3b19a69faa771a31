//! A screenshot shows the page as it is when it is asked for, also if it was begun before.

use elenchos_evidence::{ImageFormat, ImageHeader, Redactor};

use super::*;

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// Clicks "Start", announces the screenshot, clicks `then` and waits for `text`. Returns the colour in the middle.
async fn pictured_colour(page: &str, then: Option<&str>, text: &str) -> [u8; 3] {
    let (site, browser) = (Site::serve(&[("/", page)]).await, launch().await);
    let (mut driver, _) = open(&browser, None, WAIT, &Storage::default()).await;
    assert_held(go(&mut driver, &site.origin).await);
    assert_held(click(&mut driver, "Start").await);
    assert_held(sees(&mut driver, "Start", WAIT).await);
    driver.expect_screenshot(ImageFormat::Png).await;
    if let Some(name) = then {
        assert_held(click(&mut driver, name).await);
    }
    assert_held(sees(&mut driver, text, WAIT).await);
    let picture = driver.screenshot(ImageFormat::Png, &Redactor::default()).await.unwrap();
    browser.close().await;

    let (pixels, frame) = pixels_of(picture);
    pixels[300 * frame.line_size + 400 * frame.color_type.samples()..][..3].try_into().unwrap()
}

#[tokio::test]
async fn a_page_at_rest_is_pictured() {
    assert_eq!(pictured_colour("<body style='background: red'><button>Start</button>", None, "Start").await, RED);
}

#[tokio::test]
async fn a_large_picture_that_may_be_decoded_late_is_pictured() {
    let page = "<body style='background: red; margin: 0'><button style='position: fixed'>Start</button><script>
        const canvas = Object.assign(document.createElement('canvas'), { width: 4000, height: 3000 });
        Object.assign(canvas.getContext('2d'), { fillStyle: 'blue' }).fillRect(0, 0, 4000, 3000);
        const picture = Object.assign(new Image(800, 600), { decoding: 'async', src: canvas.toDataURL() });
        picture.onload = () => document.body.append(picture, 'Loaded');
        </script>";
    assert_eq!(pictured_colour(page, None, "Loaded").await, BLUE);
}

#[tokio::test]
async fn a_page_cannot_tell_that_it_is_pictured() {
    let page = "<p id=shown></p><button onclick='tell()' style='position: fixed; right: 0; bottom: 0'>Tell</button>
        <button onclick='new Worker(`/worker.js`)'>Work</button><script>
        let [resizes, asked] = [0, 0];
        onresize = visualViewport.onresize = () => resizes++;
        const tell = () => new IntersectionObserver(([seen], observer) => {
          const sizes = [innerWidth, innerHeight, visualViewport.width, screen.height, seen.intersectionRatio];
          shown.textContent = `${++asked}: ${sizes.join(' ')}, ${resizes} resizes`;
          observer.disconnect();
        }).observe(document.querySelector('button'));
        </script>";
    let (site, browser) = (Site::serve(&[("/", page), ("/worker.js", "")]).await, launch().await);
    let (mut driver, _) = open(&browser, None, WAIT, &Storage::default()).await;
    assert_held(go(&mut driver, &site.origin).await);
    for asked in 1..=3 {
        assert_held(click(&mut driver, "Tell").await);
        assert_held(sees(&mut driver, &format!("{asked}: 800 600 800 600 1, 0 resizes"), WAIT).await);
        for format in [ImageFormat::Png, ImageFormat::Jpeg] {
            let header = ImageHeader::of(&driver.screenshot(format, &Redactor::default()).await.unwrap());
            assert_eq!(header, Some(ImageHeader { format, width: 800, height: 600 }));
        }
        if asked == 2 {
            assert_held(click(&mut driver, "Work").await);
        }
    }
    browser.close().await;
}

#[tokio::test]
async fn an_input_outdates_the_picture_even_with_no_mutation() {
    let page = "<style>body { background: red } body:has(:checked) { background: blue }</style>
        <button>Start</button><label><input type=checkbox>Paint</label>";
    assert_eq!(pictured_colour(page, Some("Paint"), "Paint").await, BLUE);
}

#[tokio::test]
async fn a_change_that_nothing_announced_outdates_the_picture() {
    // After the click, the check asks twice what is pending, and then the screenshot does.
    let page = "<body style='background: red'><button onclick='questions = 0'>Start</button><script>
        let questions = NaN;
        const paint = () => Object.assign(document.body, { style: 'background: blue', textContent: 'Painted' });
        addEventListener('elenchos:ask-pending', () => ++questions === 3 && setInterval(paint, 40));
        </script>";
    assert_eq!(pictured_colour(page, None, "Painted").await, BLUE);
}
