//! Fits an outline into the graph: scenarios, gaps and tests, each in the place of the one that it replaces.

use std::collections::{BTreeSet, HashSet};

use elenchos_authoring::read_alone;
use elenchos_base::Code;
use elenchos_base::text::single_spaced;
use elenchos_contract::{LoadOptions, VariableSources};
use serde_json::json;

use super::criteria::Promise;
use super::files;
use super::nodes::{Pair, drop_node, edge, place};
use super::outline::{Case, GapReason, Outline};
use super::run::Run;
use crate::graph::{Body, Cid, Edge, Entry, Gap, Kind, Node, Relation, Test};
use crate::store::write_durably;
use crate::stream::Stop;

/// A case, once it has its scenario.
pub struct Placed {
    case: Case,
    scenario: Cid,
    earlier: Option<Pair>,
    open_variables: BTreeSet<String>,
}

impl Run<'_> {
    fn criterion_edges(&self, relation: Relation, case: &Case) -> Vec<Edge> {
        let current = case.verifies().into_iter().filter_map(|id| self.draft.graph().current(id));
        current.map(|it| edge(relation, &it.cid)).collect()
    }

    /// A case takes the place of the outdated pair that had its title, or else one of its criteria. The rest are dropped.
    pub fn place_scenarios(
        &mut self,
        cases: Vec<Case>,
        mut outdated: Vec<Pair>,
    ) -> Result<(Vec<Placed>, Vec<Pair>), Stop> {
        let (home, root) = (std::env::home_dir(), &self.env.project.root);
        let mut defined = LoadOptions::default();
        defined.add_variables(&VariableSources {
            home: home.as_deref(),
            working_directory: Some(root),
            file: None,
            json: None,
        })?;
        let mut placed = Vec::new();
        for case in cases {
            let shares = |pair: &Pair| pair.verifies(self.draft.graph()).iter().any(|id| case.verifies().contains(id));
            let same_title =
                outdated.iter().position(|pair| shares(pair) && pair.scenario.node.title() == case.scenario.title);
            let earlier = same_title.or_else(|| outdated.iter().position(shares)).map(|at| outdated.remove(at));
            let mut edges = vec![edge(Relation::BelongsTo, &self.target.cid)];
            edges.extend(self.criterion_edges(Relation::Exercises, &case));
            let node =
                Node { edges, rationale: case.rationale.clone(), ..Node::new(Body::Scenario(case.scenario.clone())) };
            let (scenario, _) = place(&mut self.draft, node, earlier.as_ref().map(|it| &it.scenario.cid))?;
            placed.push(Placed { open_variables: case.open_variables(&defined), case, scenario, earlier });
        }
        for entry in outdated.iter().flat_map(Pair::entries) {
            drop_node(&mut self.draft, entry, "what it was made from has changed, and nothing takes its place")?;
        }
        Ok((placed, outdated))
    }

    /// Records a gap for each untested promise and undefined variable, and returns the number of gaps.
    pub fn place_gaps(&mut self, open: &[Promise], outline: &Outline, placed: &[Placed]) -> Result<usize, Stop> {
        let gap = |kind: &str, question: String, risk, about: Option<&Cid>| {
            let edges = [edge(Relation::ScopedTo, &self.target.cid)].into_iter();
            let edges = edges.chain(about.map(|cid| edge(Relation::DependsOn, cid))).collect();
            Node { edges, ..Node::new(Body::Gap(Gap { kind: kind.into(), question, risk })) }
        };
        let (use_case, mut wanted) = (&self.target.use_case, Vec::new());
        if use_case.criteria.is_empty() {
            let question = format!("What shows that “{}” works? It has no promise to test.", use_case.title);
            wanted.push(gap("missing-expected-result", question, use_case.risk, None));
        }
        let unproposed = GapReason { kind: "incomplete", why: "no scenario was proposed for it".into() };
        let mut seen: HashSet<&String> = placed.iter().flat_map(|it| it.case.verifies()).collect();
        for promise in open.iter().filter(|it| seen.insert(&it.id)) {
            let GapReason { kind, why } = outline.lacks.get(&promise.id).unwrap_or(&unproposed);
            let question = match outline.wanted_phrases.get(&promise.id) {
                Some(words) => format!("What are the steps for “{words}”?"),
                None => format!("How can “{}” be checked?", single_spaced(&promise.text)),
            };
            let node = gap(kind, question, promise.risk, Some(&promise.cid));
            wanted.push(Node { citations: vec![promise.citation.clone()], rationale: why.clone(), ..node });
        }
        for it in placed {
            let question = |name| format!("What is {{{{{name}}}}}? Give it a value in {}.", files::variables_path());
            wanted.extend(
                it.open_variables
                    .iter()
                    .map(|name| gap("incomplete", question(name), use_case.risk, Some(&it.scenario))),
            );
        }
        let graph = self.draft.graph();
        let about = |node: &Node| node.linked(Relation::DependsOn).next().and_then(|cid| graph.get(cid));
        // That of a variable stays as long as its scenario does.
        let is_about_kept = |gap: &Entry| {
            about(&gap.node).is_some_and(|it| {
                it.node.kind() == Kind::Scenario && it.is_current() && placed.iter().all(|new| new.scenario != it.cid)
            })
        };
        let known = graph.linking_current(&self.target.id, Relation::ScopedTo).filter(|it| it.node.kind() == Kind::Gap);
        let mut known: Vec<Entry> = known.filter(|it| !is_about_kept(it)).cloned().collect();
        let mut changes = Vec::new();
        for node in &wanted {
            let same = known.iter().position(|it| about(&it.node).map(|it| &it.id) == about(node).map(|it| &it.id));
            let earlier = same.map(|at| known.remove(at));
            let is_unchanged = |it: &Entry| {
                (&it.node.body, &it.node.rationale, about(&it.node)) == (&node.body, &node.rationale, about(node))
            };
            changes.extend(
                (!earlier.as_ref().is_some_and(is_unchanged)).then(|| (node.clone(), earlier.map(|it| it.cid))),
            );
        }
        for (node, earlier) in changes {
            place(&mut self.draft, node, earlier.as_ref())?;
        }
        known.iter().filter(|it| it.is_live()).try_for_each(|it| drop_node(&mut self.draft, it, "it is closed"))?;
        Ok(wanted.len())
    }

    /// Writes the files first, so that no record names a test that is not there. Returns the variables that need values.
    pub fn place_tests(&mut self, placed: &[Placed]) -> Result<Option<serde_json::Value>, Stop> {
        let path_of = |it: &Entry| it.node.test().map(|test| test.path.clone());
        let mut taken: HashSet<String> = self.draft.graph().live(Kind::Test).filter_map(path_of).collect();
        for Placed { case, scenario, earlier, .. } in placed {
            let (title, old) =
                (&case.scenario.title, earlier.as_ref().and_then(|pair| pair.test.as_ref().zip(pair.file())));
            let unsavable = |why| {
                Stop::failure(
                    Code::SaveFailed,
                    format!("the test `{title}` cannot be saved: {why}"),
                    "check .testmuai/tests",
                )
            };
            let path = files::test_path(&self.writer, title, old.map(|it| it.1), &taken);
            let path = path.ok_or_else(|| unsavable("there is no free and safe place for it".to_owned()))?;
            if let Some((_, old)) = old.filter(|(_, old)| old.path != path) {
                self.env.stream.warn(format!("{} was edited and is kept; {path} takes its place", old.path));
            }
            taken.insert(path.clone());
            let id = old.map_or_else(|| self.draft.graph().next_id(Kind::Test), |(entry, _)| entry.id.clone());
            let text = case.file(&id, scenario);
            let definition_id = read_alone(&text, &LoadOptions::default()).map_err(unsavable)?.digest();
            if !self.job.plan {
                self.writer.put_blob(text.as_bytes())?;
                write_durably(&self.env.project.root.join(&path), &text)?;
            }
            let mut edges = vec![edge(Relation::Automates, scenario)];
            edges.extend(self.criterion_edges(Relation::Verifies, case));
            let test = Test { title: title.clone(), path, blob: Cid::of(&text), definition_id };
            let node = Node { edges, rationale: case.rationale.clone(), ..Node::new(Body::Test(test)) };
            place(&mut self.draft, node, old.map(|(entry, _)| &entry.cid))?;
        }
        let names: BTreeSet<&String> = placed.iter().flat_map(|it| &it.open_variables).collect();
        let declared = |name: &&String| {
            let secret = ["password", "token", "secret", "key"].iter().any(|word| name.to_lowercase().contains(word));
            json!({ "name": name, "description": "the source gives it no value", "secret": secret })
        };
        let variables: Vec<_> = names.iter().map(declared).collect();
        Ok((!variables.is_empty()).then(|| json!({ "file": files::variables_path(), "variables": variables })))
    }
}
