//! A date or a time that is typed part by part.

use std::time::Duration;

use elenchos_contract::sentence::{ClickKind, Keys};
use elenchos_evidence::Outcome;

use super::still_there;
use crate::driver::Driver;
use crate::driver::plan::Plan;
use crate::surface::{Input, Place};
use crate::view::{Handle, View, Widget};

fn segments(view: &View, field: usize) -> Vec<usize> {
    view.subtree(field).filter(|it| view.node(*it).is(Widget::SpinButton) && !view.node(*it).read_only).collect()
}

/// What goes into each of the segments with these names. A date in ISO form is put into the field's own order.
fn parts_for<'a>(text: &'a str, names: &[String]) -> Vec<&'a str> {
    let is_iso = text.split_once('-').is_some_and(|(year, _)| year.len() == 4 && year.parse::<u32>().is_ok());
    let is_separator = |it: char| !it.is_alphanumeric() || (is_iso && it == 'T');
    let mut parts: Vec<&str> = text.split(is_separator).filter(|part| !part.is_empty()).collect();
    let place_of = |unit: &str| names.iter().position(|name| name.to_lowercase().starts_with(unit));
    if let (true, [Some(year), Some(month), Some(day)]) = (is_iso, ["year", "month", "day"].map(place_of))
        && year.max(month).max(day) < parts.len()
    {
        (parts[year], parts[month], parts[day]) = (parts[0], parts[1], parts[2]);
    }
    parts
}

impl Driver {
    /// For a field that has just been clicked, since an empty one may show its segments only then.
    pub(crate) async fn fill_segments(
        &mut self,
        field: Handle,
        text: &str,
        what: &str,
        wait: Duration,
    ) -> Result<(), Outcome> {
        let view = self.rested(wait).await?;
        let segments = segments(&view, still_there(&view, field, what)?);
        let parts = parts_for(text, &Vec::from_iter(segments.iter().map(|it| view.name(*it))));
        if parts.len() > segments.len() {
            let expected = format!("{what} to have {} parts", parts.len());
            return Err(Outcome::violated(expected, segments.len().to_string()));
        }
        let backspace = Keys::plain("Backspace");
        for number in 0..if parts.is_empty() { segments.len() } else { parts.len() } {
            let mut digits = 0;
            let click = |view: &View| {
                let segment = self::segments(view, still_there(view, field, what)?).get(number).copied();
                let segment = segment.ok_or_else(|| Outcome::violated(format!("{what} to keep its parts"), "fewer"))?;
                digits = view.text(segment).matches(char::is_numeric).count();
                Ok(Plan::on(view, segment, |it| Input::Click(ClickKind::Single, it)))
            };
            self.attempt([], wait, click).await?;
            self.rested(wait).await?;
            match parts.get(number) {
                Some(part) => {
                    // The first letter chooses AM or PM, and the next would go to another segment.
                    let text = if matches!(&*part.to_lowercase(), "am" | "pm") { &part[..1] } else { part };
                    let keys = Input::Insert { text, field: None, place: Place::Caret, is_pasted: false };
                    self.deliver_now(keys, what).await?;
                }
                None => {
                    for _ in 0..digits {
                        self.deliver_now(Input::Press(&backspace, None), what).await?;
                    }
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_typed_as_written_unless_it_is_in_iso_form() {
        let names = |names: &str| Vec::from_iter(names.split(' ').map(str::to_owned));
        assert_eq!(parts_for("03/04/2027", &names("Day Month Year")), ["03", "04", "2027"]);
        assert_eq!(parts_for("2027-03-15", &names("Day Month Year")), ["15", "03", "2027"]);
        assert_eq!(
            parts_for("2027-03-15T09:30", &names("month, day, year, hour minute")),
            ["03", "15", "2027", "09", "30"]
        );
        assert_eq!(parts_for("2027-03", &names("Month Day Year")), ["2027", "03"]);
    }
}
