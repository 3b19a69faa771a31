//! The JSON Schema of a task file.

use elenchos_base::schema::{anything, document, either, list, matching, object, scalar, text, with};
use serde_json::{Value, json};

pub fn task_schema() -> Value {
    let criteria = || json!({ "allOf": [{ "$ref": "#/definitions/criteria" }] });
    let is_given = |key: &str| json!({ "required": [key], "properties": { key: { "type": "array" } } });
    let members = [
        (super::SCHEMA_KEY, anything(), "Where an editor finds this schema. Elenchos does not read it."),
        ("id", with(scalar(), json!({ "pattern": r"\S" })), "Names the task in records."),
        ("title", text(), "What is to be done, in one line."),
        ("description", scalar(), "Text for the agent."),
        ("setup", anything(), "Shown to the agent, and never executed."),
        ("preconditions", anything(), "Shown to the agent, and never executed."),
        ("acceptanceCriteria", criteria(), "What must be true when the task is done."),
        ("criteria", criteria(), "Another name for acceptanceCriteria."),
        ("verification", verification(), "How the task is judged."),
    ];
    let rules = json!({
        "additionalProperties": true,
        "oneOf": [is_given("acceptanceCriteria"), is_given("criteria")],
        "definitions": { "criteria": { "type": ["array", "null"], "minItems": 1, "items": criterion() } },
    });
    document("Elenchos task", with(object(&["id", "title"], members), rules))
}

fn criterion() -> Value {
    let members = [
        ("id", scalar(), "What a test's steps call it. Without one it is AC-001, AC-002… by position."),
        ("description", text(), "What must be true."),
    ];
    either(text(), with(object(&["description"], members), json!({ "additionalProperties": true })))
}

/// The reader refuses only keys that resemble these. A schema cannot measure that, so it refuses all others.
fn verification() -> Value {
    let members = [
        ("testFile", matching(r"_test\.md\s*$"), "The task's test, from the project root."),
        ("logic", matching(r"\.vrf\s*$"), "A .vrf file that must be CONSISTENT with the results of the criteria."),
        ("allowChanges", list(text()), "Package scripts and protected files that the agent may change."),
    ];
    object(&[], members)
}

#[cfg(test)]
mod tests {
    use super::super::{KEYS, SCHEMA_KEY, VERIFICATION_KEYS};
    use super::*;

    #[test]
    fn the_schema_has_the_keys_that_are_read() {
        let keys = |schema: Value| schema["properties"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
        assert_eq!(keys(task_schema()), [&[SCHEMA_KEY], KEYS].concat());
        assert_eq!(keys(verification()), VERIFICATION_KEYS);
    }
}
